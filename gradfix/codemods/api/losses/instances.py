"""What is known of the instances of a loss class."""

import ast

from gradfix.analysis.graph import origins
from gradfix.analysis.names import (
    class_of_self,
    find_member,
    inherits,
    is_store,
    qualified_name,
    references,
    relatives,
    self_attributes,
    subclasses,
)
from gradfix.analysis.syntax import Module, Site, has_unpacking
from gradfix.codemods.api.losses.signatures import LOSS_CLASSES, LossCall, loss_call


def class_that_lost(module: Module, node: ast.AST | None, name: str) -> Site | None:
    """The loss class, if `node` is its `self.name` and only the old base class ever set that."""
    if not isinstance(node, ast.Attribute) or node.attr != name:
        return None
    cls = class_of_self(module, node.value)
    if not cls or not inherits(cls, LOSS_CLASSES) or find_member(cls, name):
        return None
    return None if any(map(is_store, self_attributes(cls, name))) else cls


def is_builtin_loss(module: Module, node: ast.expr) -> bool:
    made = [(where, _without_moves(source)) for where, source in origins(Site(module, node))]
    return bool(made) and all(
        isinstance(source, ast.Call) and qualified_name(where, source.func) in LOSS_CLASSES for where, source in made
    )


def _without_moves(node: ast.AST) -> ast.AST:
    while isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in ("cuda", "to"):
        node = node.func.value
    return node


def base_constructions(cls: Site) -> list[tuple[Module, LossCall]]:
    """The calls in sight that run PyTorch's constructor for an instance of the class."""
    calls = [
        (relative.module, call)
        for relative in relatives(cls)
        for call in relative.module.calls("__init__")
        if relative.module.contains(relative.node, call)
    ]
    uses = [use for relative in (cls, *subclasses(cls)) for use in references(relative)]
    calls += [(module, call) for module, node in uses if (call := module.call_of(node))]
    return [(module, loss) for module, call in calls if (loss := loss_call(module, call))]


def may_not_reduce(loss: LossCall) -> bool:
    reduce, reduction = loss.given("reduce"), loss.given("reduction")
    if reduce and not (isinstance(reduce, ast.Constant) and reduce.value in (True, None)):
        return True
    choices = [reduction.body, reduction.orelse] if isinstance(reduction, ast.IfExp) else filter(None, [reduction])
    reduces = all(isinstance(name, ast.Constant) and name.value != "none" for name in choices)
    return not reduces or has_unpacking(loss.call)
