"""Follows volatile values through calls."""

import ast
import re
import sys

from gradfix.analysis.graph import (
    ADDING_METHODS,
    Invocation,
    callees,
    direct_sources,
    invocations,
    key_of,
    making_calls,
    results_of,
)
from gradfix.analysis.names import class_of_self, classes_meant, is_nn_module, project_lineage, qualified_name
from gradfix.analysis.syntax import Module, Site, called_name, has_unpacking, last_name, passed_values, walk
from gradfix.analysis.values import Kind, imports_library, values_of
from gradfix.analysis.volatile.conditions import Condition, condition_of
from gradfix.analysis.volatile.detached import SAME_MEMORY, SIZE_QUERIES, is_factory
from gradfix.analysis.volatile.expressions import Expressions
from gradfix.analysis.volatile.flags import flag_wrappers, is_tensor_flag
from gradfix.analysis.volatile.places import variable_key
from gradfix.analysis.volatile.taint import Certainty, Plain, Taint, Value, combined, container, series, tainted
from gradfix.analysis.volatile.training import call_may_train, is_backward
from gradfix.analysis.volatile.wrappers import Wrapper, truth

_GRAPHLESS_METHODS = SIZE_QUERIES | {"detach", "item", "numpy", "tolist", "format", "eval", "keys", "zero_grad"}
_STORING_METHODS = ADDING_METHODS | {"push", "put", "setdefault"}
_SAME_ITEMS = frozenset({"list", "tuple", "reversed", "sorted", "iter", "dict", "tqdm", "copy", "deepcopy"})
# Libraries whose results have no graph, and which keep none.
_PLAIN_LIBRARIES = (sys.stdlib_module_names | {"numpy", "scipy", "cv2", "matplotlib", "PIL", "sklearn"}) - {
    "functools", "itertools", "operator", "collections", "random", "threading", "concurrent", "multiprocessing",
}  # fmt: skip
_KEEPING = {"", "super", "__init__", "__len__", "len", "namedtuple", "cuda", "size"}
_CALLING_BUILTINS = frozenset({"getattr", "setattr", "filter", "eval", "exec", "super", "vars", "locals"})


def _only_counts(callee: Invocation) -> bool:
    """Whether a function in a file without PyTorch gives nothing but numbers, as a metric does."""
    module = callee.function.module
    results = () if imports_library(module, "torch") else results_of(callee)
    parts = [part for _, result in results for part in getattr(result, "elts", [result])]
    return bool(parts) and all(values_of(module, part).certainly(Kind.NUMBER) for part in parts)


def _field_names(module: Module, call: ast.Call) -> list[str]:
    """The fields of the named tuple that the call makes."""
    makers = [made for _, made in making_calls(Site(module, call.func)) if called_name(made) == "namedtuple"]
    names = [name for made in makers for fields in made.args[1:2] for name in re.findall(r"\w+", ast.unparse(fields))]
    return ["data", "batch_sizes"] if last_name(call.func) == "PackedSequence" else names


def _only_keeps(made: Site) -> bool:
    """Whether the class has nothing but a constructor which keeps its arguments."""
    parts = [part for _, cls in project_lineage(made) for part in walk(cls) if part is not cls]
    is_idle = all((part.name if type(part) is ast.FunctionDef else called_name(part)) in _KEEPING for part in parts)
    return is_idle and not is_nn_module(made)


class Calls(Expressions):
    def is_pure(self, function: Site) -> bool:
        raise NotImplementedError

    def call(self, node: ast.Call) -> Value:
        if wrapper := flag_wrappers(self.module).get(node):
            return self._wrapper(wrapper)
        before = self.effects.builds, self.effects.calls_out
        value = self._plain_call(node, before)
        if node not in self.seeds or not isinstance(seed := self.on_this_path(self.seeds[node]), Taint):
            return value
        if seed.is_input or (seed.certainty is Certainty.SURE and not seed.is_mixed):
            self.effects.builds, self.effects.calls_out = before
        return combined([seed, value]) if isinstance(value, Taint) else seed

    def _wrapper(self, wrapper: Wrapper) -> Value:
        self.cut(passed_values(wrapper.call))
        plain = Plain.INERT if truth(wrapper.requires_grad) is False else Plain.LIVE
        return (wrapper.volatile and self.flagged(Site(self.module, wrapper.call), wrapper.volatile)) or plain

    def flagged(self, site: Site, flag: ast.expr) -> Taint | None:
        """The value that a flag makes volatile, if it may do so here."""
        if isinstance(flag, ast.Attribute) and flag.attr == "volatile" and is_tensor_flag(self.module, flag):
            # The flag is handed on from another tensor. The gradient mode does that now.
            model = self.evaluate(flag.value)
            return Taint(model.flags | {site}, model.when, model.certainty) if isinstance(model, Taint) else None
        when = condition_of(self.module, flag)
        if when is False:
            return None
        taint = Taint(frozenset({site}), when if isinstance(when, Condition) else None)
        value = self.on_this_path(taint if when else taint.doubted())
        return value if isinstance(value, Taint) else None

    def _plain_call(self, node: ast.Call, before: tuple[bool, bool]) -> Value:
        name, full_name = last_name(node.func) or "", qualified_name(self.module, node.func) or ""
        library = full_name.partition(".")[0]
        if is_backward(self.module, node):
            return self._backward(node)
        if name == "load" and library in ("torch", "pickle"):
            return Plain.LIVE  # it may be a model
        if (name == "PackedSequence" or not full_name) and (made := self._construction(node)):
            return made
        if library == "torch":
            return self._torch_call(node, name, before)
        if full_name and (value := self._iteration(node, name, before)):
            return value
        if library == "builtins" and name in ("sum", "max", "min", "abs", "pow"):
            return self.operate(passed_values(node))
        if (library in _PLAIN_LIBRARIES and name not in _CALLING_BUILTINS) or full_name.startswith("torchvision.utils"):
            return self.cut(passed_values(node))
        if isinstance(node.func, ast.Attribute) and not full_name and not callees(self.module, node):
            return self._method(node, node.func, before)
        if (called := callees(self.module, node)) and all(map(_only_counts, called)):
            return self.cut(passed_values(node))
        if called and all(self.is_pure(callee.function) for callee in called):
            return self.operate(passed_values(node))
        function = self.evaluate(node.func)
        if isinstance(function, Taint) and function.is_input:
            self.cut(passed_values(node))
            return function
        return self._unknown(node, function, before)

    def _construction(self, node: ast.Call) -> Value | None:
        """A new named tuple, or an object of the project. Its other fields may need their graph."""
        names, classes = _field_names(self.module, node), classes_meant(self.module, node.func)
        if not names and not classes:
            return None
        given = {given: self.evaluate(given) for given in passed_values(node)}
        taints = tainted(given.values())
        if taints and names and not has_unpacking(node):
            keys = [*names[: len(node.args)], *(named.arg for named in node.keywords)]
            fields = dict(zip(keys, given.values(), strict=False))
            return container([*fields.items(), *enumerate(fields.get(name, Plain.LIVE) for name in names)])
        if taints and len(taints) == len(given) and all(map(_only_keeps, classes)):
            return container([("data", combined(taints))])  # `data` may name a field
        self.effects.builds = self.effects.calls_out = True
        if results := [taint for taint in taints if not taint.is_input]:
            self.doubt(combined(results), node, "it is stored at {} for other code")
        else:
            self._hand_over(node, given, taints)  # the methods may compute with it
        return container([(None, Plain.LIVE), *((None, taint) for taint in taints)])

    def _backward(self, node: ast.Call) -> Value:
        receiver = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        for taint in tainted(map(self.evaluate, [*receiver, *node.args[:1]])):
            self.differentiate(taint, node)
        self.effects.builds = self.effects.calls_out = True
        return Plain.LIVE

    def differentiate(self, taint: Taint, node: ast.AST) -> None:
        """PyTorch 0.3 refused this, so a computed flag must be false here, and a constant one had no effect."""
        if taint.as_target:
            self.effects.trained_targets += [] if taint.when else [taint]
        elif not taint.when:
            self.doubt(taint, node, "a gradient is taken through its result at {}")

    def _torch_call(self, node: ast.Call, name: str, before: tuple[bool, bool]) -> Value:
        if is_factory(self.module, node):
            return self.cut(passed_values(node))
        if name[:1].isupper() or any(named.arg == "requires_grad" for named in node.keywords):
            values = [self.evaluate(given) for given in passed_values(node)]
            return self.compute(values, before) if tainted(values) else Plain.LIVE
        return self.operate(passed_values(node), is_difference="loss" in name or "entropy" in name)

    def _iteration(self, node: ast.Call, name: str, before: tuple[bool, bool]) -> Value | None:
        if name in _SAME_ITEMS and len(node.args) == 1:
            return self.evaluate(node.args[0])
        if name == "next" and node.args:
            return self.element(node.args[0])
        if name == "enumerate" and node.args:
            return series(container([(0, Plain.INERT), (1, self.element(node.args[0]))]))
        if name == "zip" and not any(isinstance(given, ast.Starred) for given in node.args):
            return series(container(list(enumerate(map(self.element, node.args)))))
        if name == "map" and node.args and isinstance(function := self.evaluate(node.args[0]), Taint):
            self.cut(node.args[1:])
            return series(function)
        return self._unknown(node, Plain.LIVE, before) if name in ("map", "zip", "dict") else None

    def _method(self, node: ast.Call, method: ast.Attribute, before: tuple[bool, bool]) -> Value:
        is_stored = node.args and direct_sources(Site(self.module, method))  # as `self.device = cuda` is
        name, is_statement = "" if is_stored else method.attr, isinstance(self.module.parent(node), ast.Expr)
        sets_mode = name == "train" and is_statement and not call_may_train(self.module, node)
        if name in _GRAPHLESS_METHODS or sets_mode or is_factory(self.module, node):
            return self.cut([method.value, *passed_values(node)])
        receiver = self.evaluate(method.value)
        if name in SAME_MEMORY or name in ("values", "clone", "copy"):
            self.cut(passed_values(node))
            return receiver if isinstance(receiver, Taint) else self.compute([receiver], before)
        if name == "detach_":
            self.bind(method.value, Plain.INERT)
            return Plain.INERT
        if name == "requires_grad_":
            for taint in tainted([receiver]):
                self.doubt(taint, node, "its result is made to need a gradient at {}")
            self.bind(method.value, Plain.LIVE)
            return Plain.LIVE
        if is_statement and method.attr in _STORING_METHODS and node.args and not call_may_train(self.module, node):
            items = [self.evaluate(given) for given in node.args]
            is_single = name == "insert" or len(items) == 1
            self.store_in(method.value, items[-1] if is_single else container([(None, item) for item in items]))
            return Plain.INERT
        if isinstance(receiver, Taint) and receiver.is_mixed:
            receiver = receiver.item(key_of(node.args[0]) if name in ("get", "pop") and node.args else method.attr)
        if receiver is Plain.LIVE:
            value = self._unknown(node, self.state.get(variable_key(method) or "", receiver), before)
        else:
            value = self.compute([receiver, *map(self.operand, passed_values(node))], before)
        if name.endswith("_") and not (isinstance(receiver, Taint) and receiver == value):
            self.store_in(method.value, value)
        return value

    def _unknown(self, node: ast.Call, function: Value, before: tuple[bool, bool]) -> Value:
        """A call of a model or of other code that may bring in parameters."""
        given = {given: self.evaluate(given) for given in passed_values(node)}
        read = [self.on_this_path(self.state[key]) for key in self._attributes_of(node, ast.Load) if key in self.state]
        taints = tainted([function, *given.values(), *read])
        if taints and call_may_train(self.module, node):
            self._hand_over(node, given, taints)
            taints = []
        if not taints:
            self.effects.builds = self.effects.calls_out = True
            return Plain.LIVE
        if isinstance(self.module.parent(node), ast.Expr) and not any(taint.is_input for taint in taints):
            # Results are logged or stored here. Only those that this statement computes have a graph to save.
            self.effects.builds |= not self.effects.needs
            self.effects.calls_out = True
            return Plain.INERT
        follows_live = next(iter(given.values()), None) is Plain.LIVE
        result = self.compute([Plain.LIVE, *taints], before, as_target=follows_live)
        if isinstance(result, Taint):
            self.state.update(dict.fromkeys(self._attributes_of(node, ast.Store), result.doubted()))
        return result

    def _attributes_of(self, node: ast.Call, context: type[ast.expr_context]) -> list[str]:
        """The attributes of `self` that a call of another method reads, or stores."""
        if not isinstance(node.func, ast.Attribute) or not class_of_self(self.module, node.func.value):
            return []
        inside = [inner for callee in callees(self.module, node) for inner in walk(callee.function.node)]
        names = {part.attr for part in inside if isinstance(part, ast.Attribute) and isinstance(part.ctx, context)}
        return [f"{last_name(node.func.value)}.{name}" for name in sorted(names)]

    def _hand_over(self, node: ast.Call, given: dict[ast.expr, Value], taints: list[Taint]) -> None:
        """A function that trains keeps its graph, so the value is followed into it."""
        called, left = callees(self.module, node), list(taints)
        for expression, value in given.items():
            parameters = [(callee.function, callee.parameter_for(expression)) for callee in called]
            if not isinstance(value, Taint) or not parameters or not all(parameter for _, parameter in parameters):
                continue
            left.remove(value)
            for function, parameter in parameters:
                assert parameter
                is_only_caller = len(invocations(function)) == 1 and not value.when
                passed = value if is_only_caller else value.within(None, value.certainty).doubted()
                self.effects.passed.append((Site(function.module, parameter), passed))
        for taint in left:
            if taint.is_input or not taint.when:
                self.doubt(taint, node, "it is passed to code that may train, at {}")
