"""The part of GF103 about `chunk`, `split` and `unbind`, whose pieces autograd does not allow to be edited."""

import ast
from collections.abc import Iterator

from gradfix.analysis.aliases import Alias
from gradfix.analysis.classes import class_of_method, is_nn_module
from gradfix.analysis.downstream import LaterEdit, later_edits
from gradfix.analysis.module import Module, Site
from gradfix.analysis.observers import is_observed
from gradfix.analysis.paths import body_of
from gradfix.analysis.tracking import any_tracked, runs_untracked
from gradfix.analysis.tree import argument, integer, keyword, last_name
from gradfix.analysis.updates import updates
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.views import Link, sharing
from gradfix.codemods.rule import Diagnostic
from gradfix.model import Fix
from gradfix.rewrite.copies import clone_on_arrival, out_of_place


def edited_pieces(module: Module) -> Iterator[Diagnostic]:
    for call in module.calls("chunk", "split", "split_with_sizes", "unbind"):
        step = None if _splits_text(call) else sharing(module, call)
        if not step or not step.pieces:
            continue
        edits = [each for each in later_edits(Alias(module, call, Link.VIEW, (None,))) if each.link is Link.VIEW]
        if edits and _splits_tensor(module, call, step.operand) and not runs_untracked(module, call):
            yield from filter(None, (_check(module, call, step.operand, each) for each in edits))


def _splits_text(call: ast.Call) -> bool:
    first = argument(call, 0, "split_size")
    return last_name(call.func) == "split" and (not first or isinstance(getattr(first, "value", None), str))


def _splits_tensor(module: Module, call: ast.Call, base: ast.expr) -> bool:
    has_sizes = keyword(call, "dim") or any(integer(each) is not None for each in call.args[:1])
    return bool(last_name(call.func) != "split" or has_sizes or values_of(module, base).seen_as(Kind.TENSOR))


def _check(home: Module, split: ast.Call, base: ast.expr, edit: LaterEdit) -> Diagnostic | None:
    module, node = edit.site
    update = updates(module).get(node)
    tracked = any_tracked([Site(home, base), *(Site(module, each) for each in (update.operands if update else ()))])
    if tracked is False or runs_untracked(module, node):
        return None
    # Where the edit raises, no caller out of sight can be relying on it.
    raises = tracked or _is_in_layer(edit.site)
    place = node if module is home else split
    problem = f"`{module.brief(node)}` edits a piece of `{last_name(split.func)}` in place, which raises"
    if update and not is_observed(module, update.variable, node, update.variable.id, not raises):
        return Diagnostic(place, f"{problem}.", Fix.safe(out_of_place(module, update)))
    if not update and edit.entry and _is_private(edit, not raises) and (copy := clone_on_arrival(*edit.entry.site)):
        return Diagnostic(place, f"{problem}.", Fix.safe(copy))
    advice = "something else must see the update, so take the piece with a slice or `narrow`"
    return Diagnostic(place, f"{problem}; {advice}.") if raises else None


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
