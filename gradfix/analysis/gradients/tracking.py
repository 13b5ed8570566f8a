"""The one answer to whether a tensor needs a gradient, and to which trainable things it is computed from."""

import ast
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gradfix.analysis.gradients.mode import records_no_graph, runs_untracked
from gradfix.analysis.gradients.paths import CUTS
from gradfix.analysis.graph import (
    Mark,
    arguments_for,
    attribute_reads,
    direct_sources,
    follow,
    is_buffer,
    origins,
    possible_callees,
    reads_of,
    results_of,
)
from gradfix.analysis.names import class_of_self, is_class, is_nn_module, meanings, qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    assigned_value,
    is_target,
    is_true,
    last_name,
    per_round,
    reaching,
)
from gradfix.analysis.torch_ops import library_name, words
from gradfix.analysis.values import Kind, values_of

_UNTRACKED = CUTS | words("numpy len range from_numpy tensor running_mean running_var")
_WITHOUT_PARAMETERS = (
    "ReLU", "LeakyReLU", "ELU", "GELU", "SiLU", "Tanh", "Sigmoid", "Soft", "Hard", "LogSoft", "Dropout", "Flatten",
    "Identity", "MaxPool", "AvgPool", "AdaptiveAvg", "AdaptiveMax", "Upsample", "Buffer",
)  # fmt: skip
_Steps = Sequence[Site | Mark]


class Sources(NamedTuple):
    """`trainable` are parameters and Modules, `unknown` come from out of sight, and `trail` is all on the way."""

    trainable: list[Site]
    unknown: list[Site]
    trail: list[Site]


def sources_of(tensor: Site) -> Sources:
    trail = follow([tensor], _operands)
    unknown = [place for lost in trail.lost for place in _other_mentions(*lost) or [lost]]
    return Sources(trail.ends, unknown, list(trail.steps))


def _other_mentions(module: Module, node: ast.AST) -> list[Site]:
    """For an attribute that a library's base class sets, each read of it, and each call of that class's `forward`."""
    if not isinstance(node, ast.Attribute) or not (cls := class_of_self(module, node.value)):
        return []
    inherited = [Site(module, call) for call in module.calls("forward") if module.contains(cls.node, call)]
    return [*attribute_reads(cls, node.attr), *inherited]


def any_tracked(values: Iterable[Site]) -> bool | None:
    """True if one of the values needs a gradient, False if none does, None if the source does not show."""
    trail = follow(values, _operands, until=lambda trail: trail.ends)
    return True if trail.ends else False if trail.is_complete else None


@per_round()
def is_tracked(module: Module, node: ast.AST) -> bool | None:
    return any_tracked([Site(module, node)])


def _operands(value: Site) -> _Steps:
    """What a value takes its need for a gradient from. The trail ends at what has that need by itself."""
    module, node = value
    if is_target(node) and any(_switches_gradient_on(*read) for read in reads_of(value) or ()):
        return [Mark.END]
    match node:
        case ast.arg():
            given = arguments_for(value)
            return [passed for passed in given if not runs_untracked(*passed)] if given else [Mark.LOST]
        case ast.expr() if is_target(node):
            return [] if records_no_graph(value) else direct_sources(value) or _stored(module, node)
        case ast.Name():
            return [] if class_of_self(module, node) else direct_sources(value) or [Mark.LOST] * (not meanings(*value))
        case ast.Attribute(owner, name):
            if name in _UNTRACKED or is_buffer(module, name):
                return []
            return direct_sources(value) or [Mark.LOST if class_of_self(module, owner) else Site(module, owner)]
        case ast.Call():
            return _call_operands(module, node)
        case ast.ListComp(part) | ast.GeneratorExp(part) | ast.Subscript(part):
            return [Site(module, part)]
        case ast.Compare() | ast.Lambda() | ast.JoinedStr() | ast.stmt():
            return []
    return [Site(module, part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]


def _switches_gradient_on(module: Module, use: ast.AST) -> bool:
    """Whether this is the `x` of `x.requires_grad_()` or of `x.requires_grad = True`."""
    parent, name = module.parent(use), module.attribute_of(use)
    if name == "requires_grad_" and (call := module.call_of(parent)):
        flag = argument(call, 0, "requires_grad")
    elif name == "requires_grad" and is_target(parent):
        flag = assigned_value(module, parent)
    else:
        return False
    return not isinstance(flag, ast.Constant) or is_true(flag)


def _stored(module: Module, target: ast.expr) -> _Steps:
    match module.parent(target):
        case ast.AugAssign(value=value):
            before = reaching(module, target) if isinstance(target, ast.Name) else []
            return [Site(module, value), *(Site(module, binding.node) for binding in before)]
        case ast.For(iter=value) | ast.comprehension(iter=value) | (ast.Tuple() | ast.List() | ast.Starred() as value):
            return [Site(module, value)]
    return [Site(module, whole) if (whole := assigned_value(module, target)) else Mark.LOST]


def _call_operands(module: Module, call: ast.Call) -> _Steps:
    name, full_name = last_name(call.func) or "", qualified_name(module, call.func)
    flag = argument(call, {"requires_grad_": 0, "Parameter": 1}.get(name), "requires_grad")
    if flag is not None:
        return [Mark.END] * is_true(flag) if isinstance(flag, ast.Constant) else [Mark.LOST]
    if name == "requires_grad_" or _makes_trainable(module, call):
        return [Mark.END]
    if name in _UNTRACKED:
        return []
    operands = [Site(module, given) for given in (*call.args, *(named.value for named in call.keywords))]
    if full_name:
        # Another package's function, such as a torchvision model, may have parameters of its own.
        is_plain = library_name(module, call) or full_name.partition(".")[0] in sys.stdlib_module_names
        return operands if is_plain else [*operands, Mark.LOST]
    helpers = possible_callees(module, call)
    if helpers and all(getattr(helper.function.node, "name", "") not in ("forward", "__init__") for helper in helpers):
        return [result for helper in helpers for result in results_of(helper)]
    if any(helper.applies for helper in helpers):
        return operands
    return [] if values_of(module, call).certainly(Kind.NUMBER, Kind.ARRAY) else [Site(module, call.func), *operands]


def _makes_trainable(module: Module, call: ast.Call) -> bool:
    """Whether the call makes a parameter, or a layer that may have some."""
    namespace, _, name = (qualified_name(module, call.func) or "").rpartition(".")
    if namespace.startswith("torch.nn"):
        return name[:1].isupper() and not name.startswith(_WITHOUT_PARAMETERS) and not name.endswith("Loss")
    return any(isinstance(cls, Site) and is_class(cls) and is_nn_module(cls) for cls in meanings(module, call.func))


def is_leaf(module: Module, node: ast.AST) -> bool:
    """Whether the value is always a parameter, or was made with `requires_grad=True`."""
    return all(
        isinstance(made, ast.Call)
        and (last_name(made.func) == "Parameter" or is_true(argument(made, None, "requires_grad")))
        for _, made in origins(Site(module, node), True)
    )
