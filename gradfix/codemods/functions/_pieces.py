"""The part of GF103 about `chunk`, `split` and `unbind`, whose pieces autograd does not allow to be edited."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_maintained
from gradfix.analysis.gradients import any_tracked, is_tracked, runs_untracked
from gradfix.analysis.memory import (
    Alias,
    LaterEdit,
    Link,
    Update,
    aliases,
    is_observed,
    is_returned,
    later_edits,
    mutations,
    sharing,
    updates,
)
from gradfix.analysis.names import class_of_method, is_nn_module
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    assigned_value,
    body_of,
    integer,
    is_name,
    keyword,
    last_name,
    reaching,
)
from gradfix.analysis.values import Kind, imports_library, values_of
from gradfix.codemods.rule import Diagnostic
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.copies import clone_on_arrival, clone_pieces, out_of_place


def edited_pieces(module: Module) -> Iterator[Diagnostic]:
    for call in module.calls("chunk", "split", "split_with_sizes", "unbind"):
        step = None if _splits_text(call) else sharing(module, call)
        if not step or not step.pieces:
            continue
        edits = [later for later in later_edits(Alias(module, call, Link.VIEW, (None,))) if later.link is Link.VIEW]
        if edits and _splits_tensor(module, call, step.operand) and not runs_untracked(module, call):
            yield from _check_split(module, call, step.operand, edits)
    for update, whole in _updates_of_unpacked_rows(module):
        problem = f"`{module.brief(update.node)}` edits in place a row that unpacking takes with `unbind`, which raises"
        if is_observed(module, update.variable, update.node, update.variable.id, False):
            yield Diagnostic(update.node, f"{problem}; take the rows of `{module.brief(whole)}` by index.")
        else:
            yield Diagnostic(update.node, f"{problem}.", Fix.safe(out_of_place(module, update)))
    for loop in _loops_with_edited_rows(module):
        rows = Alias(module, loop.target, Link.VIEW)
        for edit in [mutation for mutation in mutations(rows) if mutation.link is Link.VIEW][:1]:
            problem = (
                f"`{module.brief(edit.node)}` edits in place a row that iteration takes with `unbind`, which raises"
            )
            yield Diagnostic(edit.node, f"{problem}; loop over the indexes and take `{module.brief(loop.iter)}[i]`.")


def _updates_of_unpacked_rows(module: Module) -> Iterator[tuple[Update, ast.expr]]:
    """Each update of an `a` from `a, b = tensor`, for a tensor in a graph."""
    for update in updates(module).values() if imports_library(module, "torch") else ():
        for binding in reaching(module, update.variable):
            targets = module.parent(binding.node)
            whole = assigned_value(module, targets) if isinstance(targets, ast.Tuple) else None
            if whole and _is_one_tracked_tensor(module, whole) and not runs_untracked(module, update.node):
                yield update, whole


def _is_one_tracked_tensor(module: Module, value: ast.expr) -> bool:
    step = sharing(module, value)
    may_be_one = not step.pieces if step else isinstance(value, ast.Name | ast.BinOp)
    return may_be_one and bool(is_tracked(module, value)) and values_of(module, value).certainly(Kind.TENSOR)


def _loops_with_edited_rows(module: Module) -> Iterator[ast.For]:
    """Each `for row in tensor` over a tensor in a graph, with an update of `row` in its body."""
    for loop in dict.fromkeys(filter(None, (_loop_over(module, update) for update in updates(module).values()))):
        is_tensor = values_of(module, loop.iter).certainly(Kind.TENSOR)
        if is_tensor and is_tracked(module, loop.iter) and not runs_untracked(module, loop.body[0]):
            yield loop


def _loop_over(module: Module, update: Update) -> ast.For | None:
    loop = module.parent(update.statement)
    is_row = isinstance(loop, ast.For) and is_name(loop.target, update.variable.id) and isinstance(loop.iter, ast.Name)
    return loop if isinstance(loop, ast.For) and is_row else None


def _check_split(module: Module, split: ast.Call, base: ast.expr, edits: list[LaterEdit]) -> list[Diagnostic]:
    """Repair each edit on its own; failing that, clone the pieces if the tensor is only seen through them."""
    judged = [(later, raises) for later in edits if (raises := _raises(Site(module, base), later)) is not False]
    # Maintained code would have met the error.
    judged = [(later, raises) for later, raises in judged if raises or not is_maintained(module)]
    found = [_check(module, split, edit, bool(raises)) for edit, raises in judged]
    stuck = [diagnostic for diagnostic in found if diagnostic.fix is MANUAL]
    is_sure = any(raises for _, raises in judged)
    if stuck and _are_pieces_used(module, split) and not is_observed(module, base, split, None, not is_sure):
        message = f"A piece of `{module.brief(split)}` is edited in place, which raises."
        return [Diagnostic(stuck[0].node, message, Fix.safe(clone_pieces(module, split)))]
    return [
        diagnostic
        for diagnostic, (_, raises) in zip(found, judged, strict=True)
        if raises or diagnostic.fix is not MANUAL
    ]


def _are_pieces_used(module: Module, split: ast.Call) -> bool:
    """Whether the pieces are put to use here, and not merely edited for the sake of whoever holds the tensor."""
    pieces = aliases(Alias(module, split, Link.VIEW, (None,)))
    return any(is_returned(piece) or piece.module.call_taking(piece.node) for piece in pieces)


def _raises(base: Site, edit: LaterEdit) -> bool | None:
    """None if the source does not show whether the edit is made in a graph."""
    module, node = edit.site
    update = updates(module).get(node)
    tracked = any_tracked([base, *(Site(module, part) for part in (update.operands if update else ()))])
    if tracked is False or runs_untracked(module, node):
        return False
    return tracked or _is_in_layer(edit.site) or None


def _splits_text(call: ast.Call) -> bool:
    first = argument(call, 0, "split_size")
    return last_name(call.func) == "split" and (not first or isinstance(getattr(first, "value", None), str))


def _splits_tensor(module: Module, call: ast.Call, base: ast.expr) -> bool:
    has_sizes = keyword(call, "dim") or any(integer(given) is not None for given in call.args[:1])
    return bool(last_name(call.func) != "split" or has_sizes or values_of(module, base).seen_as(Kind.TENSOR))


def _check(home: Module, split: ast.Call, edit: LaterEdit, raises: bool) -> Diagnostic:
    """Where the edit is sure to raise, no caller out of sight can be relying on it."""
    module, node = edit.site
    update = updates(module).get(node)
    place = node if module is home else split
    problem = f"`{module.brief(node)}` edits a piece of `{last_name(split.func)}` in place, which raises"
    if update and not is_observed(module, update.variable, node, update.variable.id, not raises):
        return Diagnostic(place, f"{problem}.", Fix.safe(out_of_place(module, update)))
    if not update and edit.entry and _is_private(edit, not raises) and (copy := clone_on_arrival(*edit.entry.site)):
        return Diagnostic(place, f"{problem}.", Fix.safe(copy))
    advice = "something else must see the update, so take the piece with a slice or `narrow`"
    return Diagnostic(place, f"{problem}; {advice}.")


def _is_in_layer(site: Site) -> bool:
    method = site.module.function_of(site.node)
    cls = class_of_method(site.module, method) if method and method.name == "forward" else None
    return bool(cls and is_nn_module(cls))


def _is_private(edit: LaterEdit, by_strangers: bool) -> bool:
    """Whether only the piece's own variable can see the edit."""
    assert edit.entry
    module, node = edit.entry.site
    if not edit.value or module is not edit.site.module or body_of(module, node) is not body_of(*edit.site):
        return False
    return not is_observed(module, edit.value, edit.site.node, last_name(node) or last_name(edit.value), by_strangers)
