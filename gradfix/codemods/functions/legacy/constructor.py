"""What a legacy constructor takes and does, and whether that can move into `forward`."""

import ast
from dataclasses import dataclass

from gradfix.analysis.functions import Instance, class_uses, outside_attributes, own_methods
from gradfix.analysis.names import (
    AutogradFunction,
    Method,
    find_member,
    is_store,
    qualified_name,
    relatives,
    undefined_context_names,
)
from gradfix.analysis.syntax import (
    Module,
    all_parameters,
    argument,
    assignment_targets,
    code_statements,
    default_of,
    has_unpacking,
    is_literal,
    last_name,
    positional_parameters,
    uses_after,
    visible_bindings,
    walk,
)
from gradfix.analysis.values import is_tensor_call
from gradfix.codemods.functions.legacy.common import Unfit, is_pure
from gradfix.codemods.functions.legacy.state import ENTRY_POINTS, effects, inherited_calls, self_accesses

_NUMBER_MAKERS = frozenset({"int", "float", "bool", "abs", "min", "max", "_single", "_pair", "_triple"})
_PLAIN_NODES = (ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Tuple)


@dataclass(frozen=True)
class Constructor:
    function: AutogradFunction
    module: Module
    node: ast.FunctionDef

    @property
    def parameters(self) -> list[ast.arg]:
        return positional_parameters(self.node)[1:]

    def base_call(self, statement: ast.stmt) -> ast.Call | None:
        """The call, if the statement runs a base class's constructor."""
        calls = [call for call in inherited_calls(self.module, self.node) if last_name(call.func) == "__init__"]
        return next((call for call in calls if isinstance(statement, ast.Expr) and statement.value is call), None)

    def attributes_set_by(self, statement: ast.stmt) -> list[str]:
        """The attributes that the statement assigns, if it assigns nothing else."""
        targets = getattr(statement, "targets", [])
        leaves = [leaf for target in targets for leaf in (target.elts if isinstance(target, ast.Tuple) else [target])]
        own = self_accesses(self.module, self.node)
        return [access.attr for access in own if access in leaves] if all(leaf in own for leaf in leaves) else []

    def work(self) -> list[ast.stmt]:
        """The statements other than the docstring, `pass` and the base class's constructor."""
        return [
            statement
            for statement in code_statements(self.node)
            if not isinstance(statement, ast.Pass) and not self.base_call(statement)
        ]

    @property
    def only_stores(self) -> bool:
        """Whether running it changes nothing but the instance."""
        return all(
            is_pure(statement) and (self.attributes_set_by(statement) or isinstance(statement, ast.Assert))
            for statement in self.work()
        )

    @property
    def is_needed(self) -> bool:
        """Whether `forward` or `backward` reads something that it sets."""
        needed = self.needed_attributes - _set_by_other_code(self.function)
        return bool(needed & (effects(self.function.cls, "__init__").stored | {"inplace"}))

    @property
    def is_idle(self) -> bool:
        """Whether it only stores what no other method and no caller reads."""
        function = self.function
        if not self.only_stores:
            return False
        instances, stored = class_uses(function.cls).instances, effects(function.cls, "__init__").stored
        methods = [(cls.module, method) for cls in relatives(function.cls) for method in own_methods(cls)]
        run = {method.node for name in (*ENTRY_POINTS, "__init__") for method in effects(function.cls, name).methods}
        read = {
            access.attr for module, method in methods if method not in run for access in self_accesses(module, method)
        }
        unbound = [(module, name) for module, method in methods for name in undefined_context_names(module, method)]
        return not (
            stored & (read | {module.attribute_of(name) for module, name in unbound})
            or any(instance.uses_of(name) or instance.later_uses_of(name) for instance in instances for name in stored)
            or any(lacks_settings(function, instance) for instance in instances)
        )

    @property
    def needed_attributes(self) -> set[str]:
        forward, backward = (effects(self.function.cls, name) for name in ("forward", "backward"))
        return forward.found | (backward.found - forward.settled)

    def is_placeholder(self, statement: ast.stmt) -> bool:
        """`self.mask = None`, for an attribute that `forward` always sets itself."""
        names = set(self.attributes_set_by(statement))
        read_here = {
            access.attr for access in self_accesses(self.module, self.node) if isinstance(access.ctx, ast.Load)
        }
        is_constant = isinstance(statement, ast.Assign) and is_literal(statement.value)
        is_lent = any(map(_lends_context, filter(None, (self.function.forward, self.function.backward))))
        return bool(names) and is_constant and not is_lent and not names & (self.needed_attributes | read_here)

    @property
    def can_run_again(self) -> bool:
        """Whether running it at each call gives what running it once did: it only derives plain values."""
        return all(
            isinstance(statement, ast.Assign)
            and self.attributes_set_by(statement)
            and all(map(self._is_plain, walk(statement.value)))
            for statement in self.work()
        )

    @property
    def builds_objects(self) -> bool:
        """Whether it makes anything that a call could fill for the next one."""
        makers = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.Call)
        return any(isinstance(node.value, makers) for node in walk(self.node) if isinstance(node, ast.Assign))

    @property
    def keeps_a_tensor(self) -> bool:
        """Whether it stores an argument that the methods go on to use as only a tensor can be."""
        module = self.module
        uses = [use for parameter in self.parameters for use in uses_after(module, parameter)]
        kept = {last_name(target) for use in uses for target in assignment_targets(module, use)}
        accesses = [
            attribute
            for attribute in module.attributes(*filter(None, kept))
            if module.contains(self.function.node, attribute)
        ]
        calls = [module.call_of(module.parent(access)) for access in accesses if module.attribute_of(access)]
        return any(is_tensor_call(module, call) for call in calls if call)

    def _is_plain(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name):
            is_parameter = node.id in [parameter.arg for parameter in all_parameters(self.node)]
            is_constant = node.id.isupper() and len(visible_bindings(self.module, node.id, node)) == 1
            return is_parameter or is_constant or bool(qualified_name(self.module, node))
        if isinstance(node, ast.Call):
            return last_name(node.func) in _NUMBER_MAKERS
        return isinstance(node, _PLAIN_NODES) or node in self_accesses(self.module, self.node)

    def values_in(self, call: ast.Call, module: Module, complete: bool) -> list[ast.expr | str]:
        """What a construction passes, by position. Skipped defaults are written out; with `complete`, all are."""
        if has_unpacking(call):
            raise Unfit("its constructor is called with `*` or `**`")
        given = [argument(call, position, parameter.arg) for position, parameter in enumerate(self.parameters)]
        if sum(value is not None for value in given) != len(call.args) + len(call.keywords):
            raise Unfit("a call does not fit its constructor")
        values: list[ast.expr | str] = []
        for position, (parameter, value) in enumerate(zip(self.parameters, given, strict=True)):
            default = default_of(self.node, parameter)
            if not value and default and not complete and not any(given[position:]):
                break
            if not value and not (default and is_literal(default)):
                raise Unfit(f"a call leaves out `{parameter.arg}`")
            values.append(value or self.module.source(default or parameter))
        nodes = [value for value in values if isinstance(value, ast.expr) and not is_pure(value)]
        if nodes != sorted(nodes, key=module.span):
            raise Unfit("its arguments would be evaluated in another order")
        return values


def lacks_settings(function: AutogradFunction, instance: Instance) -> bool:
    """Whether a static `forward` has parameters left over for the arguments that only the constructor gets."""
    forward = function.forward
    if not forward or not forward.is_static or not (instance.call.args or instance.call.keywords):
        return False
    # Through `apply`, such a call works today with the defaults.
    required = sum(not default_of(forward.node, parameter) for parameter in forward.parameters)
    wanted = [(module.call_of(node), len(forward.parameters)) for module, node in instance.called]
    wanted += [(module.call_of(module.parent(node)), required) for module, node in instance.applied]
    return any(call and not has_unpacking(call) and len(call.args) + len(call.keywords) < n for call, n in wanted)


def _set_by_other_code(function: AutogradFunction) -> set[str]:
    """The attributes that a static Function's context gets from the helpers that `forward` hands it to."""
    forward = function.forward
    if not forward or not forward.is_static or not _lends_context(forward):
        return set()
    read = effects(function.cls, "backward").found | effects(function.cls, "forward").found
    return {name for name in read if any(map(is_store, outside_attributes(function.cls, name)))}


def _lends_context(method: Method) -> bool:
    return not all(map(method.module.attribute_of, uses_after(method.module, method.context)))


def constructor_of(function: AutogradFunction) -> Constructor | None:
    member = find_member(function.cls, "__init__")
    return (
        Constructor(function, member.module, member.node)
        if member and isinstance(member.node, ast.FunctionDef)
        else None
    )
