"""The trainable things from which a tensor is computed."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from gradfix.analysis.gradients.mode import records_no_graph
from gradfix.analysis.gradients.paths import CUTS
from gradfix.analysis.gradients.tracking import switches_gradient_on
from gradfix.analysis.graph import (
    Mark,
    arguments_for,
    attribute_definitions,
    attribute_reads,
    callees,
    classes_of,
    follow,
    is_buffer,
    returned_values,
)
from gradfix.analysis.names import class_of_self, is_class, is_nn_module, meanings, qualified_name, references
from gradfix.analysis.syntax import FunctionNode, Module, Site, assigned_value, keyword, last_name, reaching
from gradfix.analysis.values import Kind, values_of

_WITHOUT_PARAMETERS = (
    "ReLU", "LeakyReLU", "ELU", "GELU", "SiLU", "Tanh", "Sigmoid", "Soft", "Hard", "LogSoft", "Dropout", "Flatten",
    "Identity", "MaxPool", "AvgPool", "AdaptiveAvg", "AdaptiveMax", "Upsample", "Buffer",
)  # fmt: skip


class Sources(NamedTuple):
    """`trainable` are parameters and Modules, `unknown` come from out of sight, and `trail` is all on the way."""

    trainable: list[Site]
    unknown: list[Site]
    trail: list[Site]


def sources_of(tensor: Site) -> Sources:
    def step(site: Site) -> Sequence[Site | Mark]:
        if _is_trainable(site):
            return [Mark.END]
        return [Mark.LOST] if (earlier := _earlier(site)) is None else earlier

    trail = follow([tensor], step)
    unknown = [place for lost in trail.lost for place in _other_mentions(lost) or [lost]]
    return Sources(trail.ends, unknown, list(trail.steps))


def _other_mentions(site: Site) -> list[Site]:
    """For an attribute that a library's base class sets, each read of it, and each call of that class's `forward`."""
    module, node = site
    if not isinstance(node, ast.Attribute) or not (cls := class_of_self(module, node.value)):
        return []
    inherited = [each for each in module.calls("forward") if module.contains(cls.node, each)]
    return [*attribute_reads(cls, node.attr), *(Site(module, each) for each in inherited)]


def _is_trainable(site: Site) -> bool:
    module, node = site
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return any(switches_gradient_on(*use) for use in references(site))
    if not isinstance(node, ast.Call):
        return False
    name, flag = qualified_name(module, node.func) or "", keyword(node, "requires_grad")
    if flag or last_name(node.func) == "requires_grad_":
        return not _is_false(flag.value if flag else next(iter(node.args), None))
    is_layer = name.startswith("torch.nn.") and name.rpartition(".")[2][:1].isupper()
    is_own_layer = any(
        is_class(each) and is_nn_module(each) for each in meanings(module, node.func) if isinstance(each, Site)
    )
    return (is_layer and not name.rpartition(".")[2].startswith(_WITHOUT_PARAMETERS)) or is_own_layer


def _is_false(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and not node.value


def _earlier(site: Site) -> list[Site] | None:
    """What the value is computed from; None if that is out of sight."""
    module, node = site
    if isinstance(node, ast.arg):
        return list(arguments_for(site)) or None
    if not isinstance(node, ast.expr) or isinstance(node, ast.Compare | ast.Lambda | ast.JoinedStr):
        return []
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return _stored(module, node)
    match node:
        case ast.Name() if not class_of_self(module, node):
            bindings = [Site(module, each.node) for each in reaching(module, node)]
            return bindings + [each for each in meanings(module, node) if isinstance(each, Site)]
        case ast.Attribute(owner, name):
            return [] if name in CUTS else _attribute(site, Site(module, owner), name)
        case ast.Call():
            return _call(module, node)
        case ast.ListComp(elt) | ast.GeneratorExp(elt) | ast.Subscript(elt):
            return [Site(module, elt)]
    return [Site(module, each) for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]


def _stored(module: Module, target: ast.expr) -> list[Site] | None:
    if records_no_graph(Site(module, target)):
        return []
    if value := assigned_value(module, target):
        return [Site(module, value)]
    match module.parent(target):
        case ast.AugAssign(value=value):
            before = reaching(module, target) if isinstance(target, ast.Name) else []
            return [Site(module, value), *(Site(module, each.node) for each in before)]
        case ast.For(iter=value) | ast.comprehension(iter=value) | (ast.Tuple() | ast.List() | ast.Starred() as value):
            return [Site(module, value)]
    return None


def _attribute(site: Site, owner: Site, name: str) -> list[Site] | None:
    definitions = [each for cls in classes_of(owner) for each in attribute_definitions(cls, name)]
    if definitions or not class_of_self(*owner):
        return definitions or [owner]
    return [] if is_buffer(site.module, name) else None


def _call(module: Module, call: ast.Call) -> list[Site]:
    if last_name(call.func) in CUTS or values_of(module, call).certainly(Kind.NUMBER, Kind.ARRAY, Kind.SHAPE):
        return []
    given = [Site(module, each) for each in (call.func, *call.args, *(each.value for each in call.keywords))]
    helpers = [each.function for each in callees(module, call) if isinstance(each.function.node, FunctionNode)]
    plain = [each for each in helpers if getattr(each.node, "name", "") not in ("forward", "__init__")]
    return given + [value for each in plain for value in returned_values(each)]
