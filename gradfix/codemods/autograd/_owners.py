"""Which model a call runs, and which an optimizer updates. Two that one helper built count as different."""

import ast
from collections.abc import Sequence

from gradfix.analysis.gradients import computed_from
from gradfix.analysis.graph import Mark, arguments_for, comes_from, direct_sources, follow, key_of, wrapped_module
from gradfix.analysis.names import class_of_self, qualified_name
from gradfix.analysis.syntax import Site, is_target, last_name, per_round
from gradfix.analysis.torch_ops import PARAMETER_LISTINGS


@per_round(on_cycle=set())
def made_at(value: Site) -> set[Site]:
    """The calls or parameters at which the object enters the code that holds it."""

    def earlier(site: Site) -> Sequence[Site | Mark]:
        module, node = site
        if isinstance(node, ast.Call) and (model := wrapped_module(module, node)):
            return [Site(module, model)]
        if cls := class_of_self(module, node):
            return [cls]
        given = arguments_for(site) if isinstance(node, ast.arg) else ()
        return direct_sources(site) or given or _taken_from_container(site) or [Mark.END]

    return {end for end in follow([value], earlier).ends if not isinstance(end.node, ast.Constant)}


def _taken_from_container(item: Site) -> list[Site]:
    """What `optimizers["critic"]`, an unpacked variable, or the variable of a loop over a list may be."""
    is_listed = is_target(item.node) and isinstance(item.module.parent(item.node), ast.For | ast.Tuple)
    if not is_listed and key_of(getattr(item.node, "slice", None)) is None:
        return []
    trail = comes_from(item)
    return [end.site for end in trail.ends] if trail.proves(lambda end: not end.slots) else []


def holders(part: Site) -> set[Site]:
    """The same for `model.encoder[0]`, and for each object that it is a part of."""
    module, node = part
    owner = getattr(node, "value", None) if isinstance(node, ast.Attribute | ast.Subscript) else None
    return made_at(part) | (holders(Site(module, owner)) if owner else set())


@per_round(on_cycle=[])
def updated_by(optimizer: Site) -> list[Site]:
    """The models and parameters that an optimizer is made for."""
    made = [(module, node) for module, node in made_at(optimizer) if isinstance(node, ast.Call)]
    made = [(module, call) for module, call in made if "lr_scheduler" not in (qualified_name(module, call.func) or "")]
    given = [Site(module, first) for module, call in made for first in (*call.args, *_named_parameters(call))[:1]]
    steps = [step for first in given for step in computed_from(first)]
    listed = [Site(module, node.value) for module, node in steps if isinstance(node, ast.Attribute) and _lists(node)]
    items = [Site(module, item) for module, node in steps if isinstance(node, ast.List) for item in node.elts]
    return listed or items or given


def _named_parameters(call: ast.Call) -> list[ast.expr]:
    return [named.value for named in call.keywords if named.arg == "params"]


def _lists(node: ast.AST) -> bool:
    return last_name(node) in PARAMETER_LISTINGS


def overlap(first: Site, second: Site) -> bool:
    """Whether one is the other, or a part of it."""
    return bool(made_at(first) & holders(second) or made_at(second) & holders(first))
