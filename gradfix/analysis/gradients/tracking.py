"""The one answer to whether a tensor needs a gradient, and to which trainable things it is computed from."""

import ast
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gradfix.analysis.gradients.mode import records_no_graph, runs_untracked
from gradfix.analysis.gradients.paths import CUTS
from gradfix.analysis.graph import (
    Invocation,
    Mark,
    arguments_for,
    attribute_reads,
    direct_sources,
    follow,
    is_buffer,
    possible_callees,
    reads_of,
    results_of,
    returned_values,
)
from gradfix.analysis.names import class_of_self, classes_meant, is_nn_module, is_super_call, meanings, qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    assigned_value,
    called_name,
    has_unpacking,
    is_target,
    is_true,
    last_name,
    passed_values,
    per_round,
    reaching,
    uses_after,
)
from gradfix.analysis.torch_ops import has_inplace_name, library_name, words
from gradfix.analysis.values import Kind, values_of

_UNTRACKED = CUTS | words("numpy len range from_numpy tensor running_mean running_var")
_WITHOUT_PARAMETERS = (
    "ReLU", "LeakyReLU", "ELU", "GELU", "SiLU", "Tanh", "Sigmoid", "Soft", "Hard", "LogSoft", "Dropout", "Flatten",
    "Identity", "MaxPool", "AvgPool", "AdaptiveAvg", "AdaptiveMax", "Upsample", "Buffer",
)  # fmt: skip
_LAYER_OR_CLASS = ("forward", "__init__")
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
    if makes_leaf(module, node):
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
    return [] if isinstance(node, ast.JoinedStr) else _parts(module, node)


def _parts(module: Module, node: ast.AST) -> list[Site]:
    """The parts of an expression that pass their gradient on to it."""
    match node:
        case ast.ListComp(part) | ast.GeneratorExp(part) | ast.Subscript(part):
            return [Site(module, part)]
        case ast.Compare() | ast.Lambda() | ast.stmt():
            return []
    return [Site(module, part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]


def computed_from(value: Site, stops: frozenset[str] = frozenset()) -> list[Site]:
    """The value, and all that a gradient would pass on its way back from it, whatever the grad mode.

    It ends at parameters, leaves and operations in `stops`. A helper counts for the arguments that its result needs.
    """

    def step(site: Site) -> Sequence[Site]:
        module, node = site
        if last_name(getattr(node, "func", node)) in _UNTRACKED | stops and not isinstance(node, ast.Name):
            return []
        if isinstance(node, ast.arg) or makes_leaf(module, node):
            return []
        if isinstance(node, ast.expr) and is_target(node):
            return [*(part for part in _stored(module, node) if isinstance(part, Site)), *_writes_into(site)]
        if isinstance(node, ast.Call):
            return [Site(module, node.func), *(Site(module, given) for given in _needed_arguments(module, node))]
        is_closure = isinstance(node, ast.Lambda) or (isinstance(node, ast.FunctionDef) and module.function_of(node))
        return returned_values(site) if is_closure else direct_sources(site) or _parts(module, node)

    return list(follow([value], step, is_local=True).steps)


def _writes_into(variable: Site) -> Iterator[Site]:
    """What `x[i] = ...`, `x.add_(...)` and `x.append(...)` put into a local variable."""
    module, node = variable
    is_local = module.function_of(node) and type(node) is ast.Name
    for _, read in (reads_of(variable) or ()) if is_local else ():
        parent, name = module.parent(read), module.attribute_of(read)
        if isinstance(parent, ast.Subscript) and parent.value is read and (value := assigned_value(module, parent)):
            yield Site(module, value)
        elif (name == "append" or has_inplace_name(name)) and (call := module.call_of(parent)):
            yield Site(module, call)


@per_round(on_cycle=[])
def _needed_arguments(module: Module, call: ast.Call) -> list[ast.expr]:
    called = possible_callees(module, call)
    given = [value for value in _operands_among(call) if not called or not all(_cuts(each, value) for each in called)]
    helpers = [helper for helper in called if helper.name not in _LAYER_OR_CLASS]
    if not helpers or has_unpacking(call):
        return given
    results = [result for helper in helpers for result in results_of(helper) if not records_no_graph(result)]
    needed = {step.node for result in results for step in computed_from(result)}
    return [value for value in given if any(helper.parameter_for(value) in {*needed, None} for helper in helpers)]


def _cuts(helper: Invocation, value: ast.expr) -> bool:
    """Whether a function or a layer only detaches or measures what it is given."""
    home, parameter = helper.function.module, None if helper.applies else helper.parameter_for(value)
    return bool(parameter) and all(home.attribute_of(use) in CUTS for use in uses_after(home, parameter))


def _operands_among(call: ast.Call) -> list[ast.expr]:
    """`x.type_as(y)` and `x.view_as(y)` take no number from `y`."""
    is_pattern = called_name(call).removesuffix("_").endswith("_as") or called_name(call) == "to"
    return [] if is_pattern else passed_values(call)


def makes_leaf(module: Module, node: ast.AST) -> bool:
    """Whether a call gives a tensor that needs a gradient by itself, or a variable is later told to need one."""
    if not isinstance(node, ast.Call):
        return is_target(node) and any(_switches_gradient_on(*read) for read in reads_of(Site(module, node)) or ())
    flag = _flag_of(node)
    return is_true(flag) if flag else last_name(node.func) in ("Parameter", "requires_grad_")


def _flag_of(call: ast.Call) -> ast.expr | None:
    return argument(call, {"requires_grad_": 0, "Parameter": 1, "Variable": 1}.get(called_name(call)), "requires_grad")


def differentiations(module: Module) -> list[tuple[ast.Call, ast.expr]]:
    """Each `y.backward()`, `autograd.backward(y)` and `autograd.grad(y, x)`, with its `y`."""
    found = []
    for call in module.calls("backward", "grad"):
        if name := qualified_name(module, call.func):
            output = argument(call, 0, "outputs") or argument(call, None, "tensors")
            found += [(call, output)] if output and name.startswith("torch.autograd.") else []
        elif isinstance(call.func, ast.Attribute) and call.func.attr == "backward":
            found += [] if possible_callees(module, call) else [(call, call.func.value)]
    return found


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
    if flag := _flag_of(call):
        return [] if isinstance(flag, ast.Constant) else [Mark.LOST]
    if _makes_layer(module, call):
        return [Mark.END]
    if name in _UNTRACKED:
        return []
    operands = [Site(module, given) for given in _operands_among(call)]
    if full_name:
        # Another package's function, such as a torchvision model, may have parameters of its own.
        is_plain = library_name(module, call) or full_name.partition(".")[0] in sys.stdlib_module_names
        return operands if is_plain and name != "forward" else [*operands, Mark.LOST]
    helpers = possible_callees(module, call)
    if helpers and not any(helper.name in _LAYER_OR_CLASS for helper in helpers):
        return [result for helper in helpers for result in results_of(helper)]
    if any(helper.applies for helper in helpers):
        return operands
    if values_of(module, call).certainly(Kind.NUMBER, Kind.ARRAY):
        return []
    # The layer's own `forward`, or one that it inherits, reads parameters that the call does not name.
    is_own = name == "forward" or class_of_self(module, call.func) or is_super_call(getattr(call.func, "value", call))
    return [Site(module, call.func), *operands, *[Mark.LOST] * bool(is_own)]


def _makes_layer(module: Module, call: ast.Call) -> bool:
    """Whether the call makes a layer that may have parameters."""
    namespace, _, name = (qualified_name(module, call.func) or "").rpartition(".")
    if namespace.startswith("torch.nn"):
        return name[:1].isupper() and not name.startswith(_WITHOUT_PARAMETERS) and not name.endswith("Loss")
    return any(map(is_nn_module, classes_meant(module, call.func)))
