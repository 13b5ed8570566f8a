"""Follows volatile values from function to function: through returns, attributes, outer variables and arguments."""

import ast
from collections import Counter
from collections.abc import Iterator

from gradfix.analysis.age import is_stated_before
from gradfix.analysis.graph import attribute_definitions, attribute_reads, direct_sources
from gradfix.analysis.limits import MOST_VISITS
from gradfix.analysis.names import class_of_method, class_of_self, is_nn_module, references
from gradfix.analysis.syntax import FunctionNode, Module, Site, assigned_value, binding_of, bindings_in, is_none
from gradfix.analysis.volatile.callers import calls_of, is_only_candidate, seen_from
from gradfix.analysis.volatile.places import variable_key
from gradfix.analysis.volatile.statements import ScopeFlow
from gradfix.analysis.volatile.taint import Doubt, Taint, joined, tainted
from gradfix.analysis.volatile.training import IGNORED_SINCE, backward_calls
from gradfix.analysis.volatile.wrappers import is_under_no_grad


def running_scope(module: Module, node: ast.AST) -> Site:
    return Site(module, module.function_of(node) or module.tree)


class Spread:
    """`flows` holds every scope that a flag reaches.

    `doubts` are about values that get out of sight. `shelved` ones count only if nothing is seen to use the flag.
    """

    def __init__(self, flags: list[Site]) -> None:
        self.flows: dict[Site, ScopeFlow] = {}
        self.doubts: dict[Site, list[Doubt]] = {}
        self.shelved: dict[Site, list[Doubt]] = {}
        seeds: dict[ast.AST, Taint] = {}
        due, visits = list(dict.fromkeys(running_scope(*flag) for flag in flags)), Counter[Site]()
        while due:
            scope = due.pop(0)
            assert isinstance(scope.node, FunctionNode | ast.Module)
            visits[scope] += 1
            self.flows[scope] = flow = ScopeFlow(scope.module, scope.node, seeds)
            self.doubts[scope], self.shelved[scope] = [], []
            for site, taint in self._exports(scope, flow):
                reached = running_scope(*site)
                if (known := seeds.get(site.node)) and not known.flags <= taint.flags:
                    (taint,) = tainted([joined(taint, known)])  # other flags reach the same place
                if known == taint:
                    continue
                if visits[reached] < MOST_VISITS:
                    seeds[site.node] = taint
                    due += [] if reached in due else [reached]
                else:
                    self.doubts[scope].append(Doubt(taint.flags, site, "it is followed no further than {}"))

    def _exports(self, scope: Site, flow: ScopeFlow) -> Iterator[tuple[Site, Taint]]:
        if result := flow.result:
            yield from self._to_callers(scope, result)
        yield from _to_other_scopes(flow)
        for effects in flow.by_statement.values():
            yield from effects.passed
            for holder, taint in effects.kept:
                if isinstance(flow.state.get(variable_key(holder) or "", taint), Taint):
                    yield from self._to_readers(scope, holder, taint)

    def _to_callers(self, function: Site, result: Taint) -> Iterator[tuple[Site, Taint]]:
        assert isinstance(function.node, FunctionNode)
        calls = calls_of(function)
        is_handed_on = _is_used_as_value(function)
        is_open = is_handed_on and not is_stated_before(function.module, IGNORED_SINCE)
        may_be_trained = ((is_open and backward_calls(function.project)) or result.is_loss) and not result.when
        if (is_handed_on or not calls) and (result.is_input or may_be_trained):
            self.doubts[function].append(Doubt(result.flags, function, "{} hands it to callers that are not in sight"))
        if function.node.name in ("forward", "__call__") and not result.when and backward_calls(function.project):
            reason = "it is in the model that begins at {}, which may also be trained"
            self.doubts[function] += [] if calls else [Doubt(result.flags, function, reason)]
        for call, is_certain in calls.items():
            if taint := seen_from(call, result):
                # An input still has to be guarded. A result only matters where it is certainly volatile.
                is_sure = is_certain and not taint.when
                is_sure |= taint.is_input and (is_certain or is_only_candidate(function))
                yield call.site, taint if is_sure else taint.doubted()

    def _to_readers(self, scope: Site, holder: ast.expr, taint: Taint) -> Iterator[tuple[Site, Taint]]:
        module = scope.module
        cls = class_of_self(module, holder.value) if isinstance(holder, ast.Attribute) else None
        if cls and isinstance(holder, ast.Attribute):
            readers = attribute_reads(cls, holder.attr)
            if taint.is_input and _is_constant_of_model(scope, cls, readers):
                return
            if readers and _is_only_definition(cls, holder):
                yield from ((reader, _unconditional(taint)) for reader in readers)
                return
        if taint.is_input and not (cls and _owners_are_used_without_grad(scope)):
            self.shelved[scope].append(Doubt(taint.flags, Site(module, holder), "it is stored at {} for other code"))


def _unconditional(taint: Taint) -> Taint:
    """A condition means nothing at another time."""
    return taint.within(None, taint.certainty).doubted() if taint.when else taint


def _to_other_scopes(flow: ScopeFlow) -> Iterator[tuple[Site, Taint]]:
    """Globals, and the variables that inner functions read."""
    for name, value in flow.bound.items():
        if isinstance(value, Taint) and (binding := binding_of(flow.module, name)):
            siblings = [sibling.node for sibling in bindings_in(flow.module, binding.scope, name.id)]
            final = flow.state.get(name.id)
            is_always = isinstance(final, Taint) and (
                isinstance(binding.scope, FunctionNode)
                or not any(running_scope(flow.module, sibling).node is not flow.scope for sibling in siblings)
            )
            for use in references(Site(flow.module, name)):
                if running_scope(*use).node is not flow.scope:
                    yield use, _unconditional(value) if is_always else _unconditional(value).doubted()


def _is_only_definition(cls: Site, holder: ast.Attribute) -> bool:
    others = [definition for definition in attribute_definitions(cls, holder.attr) if definition.node is not holder]
    values = [assigned_value(*other) for other in others]
    return all(is_none(value) or (isinstance(value, ast.List) and not value.elts) for value in values)


def _is_constant_of_model(scope: Site, cls: Site, readers: list[Site]) -> bool:
    """A model that trains could only use such a tensor through `.data`, or where the flag was ignored."""
    methods = [getattr(reader.module.function_of(reader.node), "name", None) for reader in readers]
    is_constructor = getattr(scope.node, "name", None) == "__init__"
    return is_constructor and is_nn_module(cls) and "forward" in methods and bool(backward_calls(cls.project))


def _owners_are_used_without_grad(method: Site) -> bool:
    """Whether each caller of the method goes on to pass the object only to code under `no_grad`."""
    calls = calls_of(method)
    for module, call, *_ in calls:
        owner = call.func.value if isinstance(call.func, ast.Attribute) else None
        if not isinstance(owner, ast.Name):
            return False
        scope = running_scope(module, call)
        later = [use for use in module.names(owner.id) if use.lineno > call.lineno and isinstance(use.ctx, ast.Load)]
        passed = [use for use in later if running_scope(module, use) == scope and not module.attribute_of(use)]
        if not passed or not all(is_under_no_grad(module, use) for use in passed):
            return False
    return bool(calls)


def _is_used_as_value(function: Site) -> bool:
    name = getattr(function.node, "name", "")
    others = function.project.modules_mentioning(name) if class_of_method(*function) and name != "forward" else []
    reads = [Site(module, node) for module in others for node in module.attributes(name) if not module.call_of(node)]
    is_bound = any(function in direct_sources(read) for read in reads)
    return is_bound or any(not use.module.call_of(use.node) for use in references(function))
