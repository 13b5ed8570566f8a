"""Whether anything else could notice that a tensor is edited in place."""

import ast
from collections.abc import Iterable

from gradfix.analysis.graph import ADDING_METHODS, Invocation, has_unseen_callers, invocations, key_of, keys_match
from gradfix.analysis.memory.aliases import Alias, aliases, is_container, is_returned, receivers, trail
from gradfix.analysis.memory.provenance import Birth, sources
from gradfix.analysis.memory.views import reads_only_metadata
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    assignment_targets,
    body_of,
    called_name,
    integer,
    is_name,
    is_target,
    may_follow,
    per_round,
    same_code,
)
from gradfix.analysis.torch_ops import library_name

_KEEPING_CALLS = ADDING_METHODS - {"add"} | {
    "save_for_backward", "save_for_forward", "mark_dirty", "setattr", "register_buffer", "dict", "update", "setdefault",
    "put", "partial",
}  # fmt: skip


@per_round(on_cycle=False)
def is_observed(
    module: Module, value: ast.AST, edit: ast.AST, own_name: str | None = None, by_strangers: bool = True
) -> bool:
    """Whether an edit of `value` could be seen later, other than through `own_name` or the result of the edit.

    `by_strangers` counts the callers that are out of sight.
    """
    if isinstance(value, ast.Name) and any(is_name(target, value.id) for target in assignment_targets(module, edit)):
        own_name = value.id
    for source in sources(Alias(module, value)):
        first, *inner = source.route
        if source.birth is Birth.OUTSIDE or any(map(_escapes_helper, inner)):
            return True
        if _is_read_later(first, value, edit, own_name):
            return True
        if source.birth is Birth.PARAMETER and _is_observed_by_callers(first, by_strangers):
            return True
    return False


def _escapes_helper(root: Alias) -> bool:
    """Whether the helper that hands out a tensor also keeps it, or returns it in a second place."""
    places = {alias.slots[:1] for alias in aliases(root) if alias.slots and is_returned(alias)}
    return len(places) > 1 or any(map(is_kept, aliases(root)))


def _is_observed_by_callers(parameter: Alias, by_strangers: bool) -> bool:
    function = Site(parameter.module, body_of(*parameter.site))
    calls = invocations(function) if isinstance(function.node, FunctionNode) else ()
    if by_strangers and (not calls or has_unseen_callers(function)):
        return True
    assert isinstance(parameter.node, ast.arg)
    return is_observed_after(calls, parameter.node, by_strangers)


def is_observed_after(calls: Iterable[Invocation], parameter: ast.arg, by_strangers: bool = True) -> bool:
    """Whether the edit of a parameter could be seen after one of these calls."""
    given = [(call, call.argument_for(parameter)) for call in calls]
    return any(not value or is_observed(call.module, value, call.call, None, by_strangers) for call, value in given)


def _is_read_later(root: Alias, value: ast.AST, edit: ast.AST, own_name: str | None) -> bool:
    module, steps = root.module, aliases(root)

    def notices(alias: Alias) -> bool:
        is_stored = module.call_taking(alias.node) is not edit and is_kept(alias)
        if (is_stored and may_follow(module, alias.node, edit, root.node)) or _waits_for(alias, edit):
            return True
        from_last_turn = (before := steps[alias]) and module.span(alias.node) < module.span(before.node)
        made_at = None if from_last_turn else root.node
        return _is_other_reader(alias, own_name) and may_follow(module, edit, alias.node, made_at)

    is_operand = isinstance(module.parent(edit), ast.expr | ast.keyword | ast.comprehension)
    noticing = set(filter(notices, steps if is_operand else _onlookers(root, own_name)))
    if not noticing:
        return False
    own = {step.node for alias in steps if alias.node is value for step in trail(root, alias)}
    beside: set[Alias] = set()
    for alias, before in steps.items():
        if before in beside or _is_beside_the_point(module, alias.node, root.node, edit, own, own_name):
            beside.add(alias)
    return not noticing <= beside


@per_round(on_cycle=[])
def _onlookers(root: Alias, own_name: str | None) -> list[Alias]:
    """The aliases that could notice an edit in another statement. All the edits of one tensor share them."""
    return [alias for alias in aliases(root) if is_kept(alias) or _is_other_reader(alias, own_name)]


def _is_beside_the_point(
    module: Module, node: ast.AST, root: ast.AST, edit: ast.AST, own: set[ast.AST], own_name: str | None
) -> bool:
    """Whether a step leads to the edit's result, or to another piece of the same tuple."""
    if node is edit or (is_name(node, own_name) and node not in own and not may_follow(module, node, edit, root)):
        return True
    parent = module.parent(node)
    if isinstance(parent, ast.Subscript) and parent.value is node and integer(parent.slice) is not None:
        return any(_is_other_element(parent, part) for part in own)
    return is_target(node) and isinstance(parent, ast.Tuple) and node not in own and bool(own & set(parent.elts))


def _is_other_element(element: ast.Subscript, other: ast.AST) -> bool:
    keys = [key_of(part.slice) for part in (element, other) if isinstance(part, ast.Subscript)]
    return isinstance(other, ast.Subscript) and not keys_match(*keys) and same_code(element.value, other.value)


def _waits_for(alias: Alias, edit: ast.AST) -> bool:
    """The first `x` in `x + f(x)` is evaluated before the call, and read after it."""
    module, node = alias.site
    parent = module.parent(node)
    outer = module.parent(parent) if isinstance(parent, ast.Attribute) else parent
    is_operand = isinstance(outer, ast.expr) and module.contains(outer, edit) and not module.contains(edit, node)
    return is_operand and not reads_only_metadata(module, node)


def _is_other_reader(alias: Alias, own_name: str | None) -> bool:
    module, node = alias.site
    if not isinstance(node, ast.Name) or node.id == own_name or reads_only_metadata(module, node):
        return False
    return not is_target(node) or isinstance(module.parent(node), ast.AugAssign)


@per_round(on_cycle=False)
def is_kept(alias: Alias) -> bool:
    """Whether the tensor is put, here, where it outlives its variable."""
    module, node = alias.site
    if is_target(node):
        return isinstance(node, ast.Attribute)
    if call := module.call_taking(node):
        is_optimized = (qualified_name(module, call.func) or "").startswith("torch.optim.")
        if called_name(call) in _KEEPING_CALLS or is_optimized or _makes_record(alias, call):
            return True
        return any(is_kept(other) for _, parameter in receivers(alias) for other in aliases(parameter))
    entries = [target for target in assignment_targets(module, node) if isinstance(target, ast.Subscript)]
    return isinstance(module.parent(node), ast.Yield) or any(_may_hold_references(module, entry) for entry in entries)


def _makes_record(alias: Alias, call: ast.Call) -> bool:
    """Whether the call looks like that of a class with no `__init__` to read, such as a named tuple."""
    return called_name(call)[:1].isupper() and not library_name(alias.module, call) and not receivers(alias)


def _may_hold_references(module: Module, entry: ast.Subscript) -> bool:
    return is_container(module, entry.value) or not isinstance(entry.slice, ast.Slice | ast.Tuple)
