"""The values that assignments, loops and calls give to variables and parameters."""

import ast

from gradfix.analysis.graph import arguments_for, is_widely_used, returned_values
from gradfix.analysis.limits import MOST_ARGUMENTS
from gradfix.analysis.names import AutogradFunction, class_of_method, function_of_method, is_nn_module, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    assigned_value,
    default_of,
    has_decorator,
    last_name,
    positional_parameters,
    reaching,
)
from gradfix.analysis.values import model
from gradfix.analysis.values.containers import element, elements, entry
from gradfix.analysis.values.model import ANYTHING, NONE, TENSOR, Kind, Value, Values, just, sequence, union
from gradfix.analysis.values.operators import in_place, pairwise, powered
from gradfix.analysis.values.solver import Solver
from gradfix.analysis.values.tables import TENSOR_TYPES

# Nothing enforces an annotation, so it gives a kind and no element type.
_ANNOTATIONS = {
    **{f"torch.{name}": TENSOR for name in TENSOR_TYPES},
    **dict.fromkeys(("torch.Tensor", "torch.autograd.Variable", "torch.nn.Parameter"), TENSOR),
    "numpy.ndarray": model.ARRAY,
    "torch.Size": model.SHAPE,
    **dict.fromkeys(("builtins.int", "builtins.float", "builtins.bool"), model.NUMBER),
    "builtins.str": model.STRING,
}


def instance_of(cls: Site) -> Value:
    """An instance is described by its class; the class itself is UNKNOWN with the same origin."""
    return Value(Kind.MODULE if is_nn_module(cls) else Kind.OTHER, origin=cls)


def stored(solver: Solver, module: Module, target: ast.expr) -> Values:
    """What is put into a name or attribute that is assigned to."""
    if value := assigned_value(module, target):
        return solver.of(module, value)
    parent = module.parent(target)
    if isinstance(parent, ast.AugAssign):
        before, operator = _before_update(solver, module, target), parent.op
        found = pairwise(lambda left, right: in_place(operator, left, right), before, solver.of(module, parent.value))
        return powered(found, parent.value) if isinstance(operator, ast.Pow) else found
    if isinstance(parent, ast.For | ast.comprehension):
        return _iterated(solver, module, parent.iter)
    if isinstance(parent, ast.Tuple | ast.List):
        return _unpacked(solver, module, parent, parent.elts.index(target))
    if isinstance(parent, ast.withitem):
        managers = solver.of(module, parent.context_expr)
        return managers.map(lambda value: value if value == model.TEXT_FILE else model.UNKNOWN)
    return just(sequence()) if isinstance(parent, ast.Starred) else ANYTHING


def _before_update(solver: Solver, module: Module, target: ast.expr) -> Values:
    if isinstance(target, ast.Name):
        return union(solver.of(module, binding.node) for binding in reaching(module, target))
    return solver.of(module, module.parent(target))


def _iterated(solver: Solver, module: Module, iterable: ast.expr) -> Values:
    match iterable:
        case ast.Call(func, [inner, *_]) if last_name(func) in ("tqdm", "reversed", "list"):
            return _iterated(solver, module, inner)
        case ast.Call(ast.Name("xrange")):
            return just(model.INTEGER)
        case ast.Call(ast.Attribute(mapping, "values"), []):
            return _entries(solver, module, mapping)
    return elements(solver, solver.of(module, iterable))


def _entries(solver: Solver, module: Module, mapping: ast.expr) -> Values:
    return solver.of(module, mapping).expand(lambda value: entry(solver, value))


def _unpacked(solver: Solver, module: Module, targets: ast.Tuple | ast.List, position: int) -> Values:
    if any(isinstance(part, ast.Starred) for part in targets.elts[:position]):
        position -= len(targets.elts)
    loop = module.parent(targets)
    match loop.iter if isinstance(loop, ast.For | ast.comprehension) else None:
        case ast.Call(ast.Name("enumerate"), [iterable, *_]):
            return _iterated(solver, module, iterable) if position else just(model.INTEGER)
        case ast.Call(ast.Name("zip"), given) if len(given) == len(targets.elts):
            return _iterated(solver, module, given[position])
        case ast.Call(ast.Attribute(mapping, "items" | "iteritems"), []) if position:
            return _entries(solver, module, mapping)
    return elements(solver, stored(solver, module, targets), position)


def annotated(module: Module, annotation: ast.expr | None) -> Values | None:
    match annotation:
        case ast.Constant(value=None):
            return just(NONE)
        case ast.BinOp(left, ast.BitOr(), right):
            first, second = annotated(module, left), annotated(module, right)
            return first and second and union((first, second))
        case ast.Subscript(outer, inner) if last_name(outer) == "Optional":
            given = annotated(module, inner)
            return given and union((given, just(NONE)))
    value = _ANNOTATIONS.get(qualified_name(module, annotation) or "") if annotation else None
    return value and just(value)


def parameter(solver: Solver, module: Module, node: ast.arg) -> Values:
    function = module.parent(module.parent(node))
    assert isinstance(function, FunctionNode | ast.Lambda)
    if node in (function.args.vararg, function.args.kwarg):
        return just(sequence() if node is function.args.vararg else Value(Kind.MAPPING))
    declared = annotated(module, node.annotation)
    if declared and not declared.certainly(Kind.TENSOR):
        return declared
    if isinstance(function, ast.FunctionDef) and (given := _by_role(solver, module, function, node)):
        return just(given)
    passed = _passed(solver, module, function, node)
    return passed.map(lambda value: value if value.kind is Kind.TENSOR else TENSOR) if declared else passed


def _by_role(solver: Solver, module: Module, method: ast.FunctionDef, node: ast.arg) -> Value | None:
    cls = class_of_method(module, method)
    if not cls:
        return None
    function = function_of_method(Site(module, method))
    for definition in (function.forward, function.backward, function.setup_context) if function else ():
        if definition and definition.node is method and node is definition.context:
            return instance_of(cls)
    if function and function.backward and node in function.backward.parameters:
        return _gradient(solver, function, function.backward.parameters.index(node))
    is_bound = not has_decorator(method, "staticmethod") and positional_parameters(method)[:1] == [node]
    if is_bound and has_decorator(method, "classmethod"):
        return Value(Kind.UNKNOWN, origin=cls)
    return instance_of(cls) if is_bound else None


def _gradient(solver: Solver, function: AutogradFunction, position: int) -> Value:
    """The gradient of an output, which has no dimension if that output has none."""
    returned = returned_values(function.forward.site) if function.forward else []
    outputs = union([solver.of(*source) for source in returned] or [ANYTHING]).expand(
        lambda value: element(solver, value, position) if value.kind is Kind.SEQUENCE else just(value)
    )
    return TENSOR.with_rank(0) if outputs.rank == 0 else TENSOR


def _passed(solver: Solver, module: Module, function: FunctionNode | ast.Lambda, node: ast.arg) -> Values:
    given = () if is_widely_used(Site(module, function)) else arguments_for(Site(module, node))
    if sum(value.module is not module for value in given) > MOST_ARGUMENTS:
        given = ()
    found = [solver.of(*value) for value in given] or [ANYTHING]
    default = default_of(function, node)
    if not given and default:
        found.append(solver.of(module, default))
    passed = union(found)
    # Nearly always a tensor, but a list is possible: so it is seen as one, and not certain to be.
    if not default and passed.seen_as(Kind.UNKNOWN) and _is_first_input(module, function, node):
        return union((passed, just(TENSOR)))
    return passed


def _is_first_input(module: Module, function: FunctionNode | ast.Lambda, node: ast.arg) -> bool:
    if getattr(function, "name", None) != "forward" or not (cls := class_of_method(module, function)):
        return False
    is_layer = is_nn_module(cls) or function_of_method(Site(module, function))
    return bool(is_layer) and positional_parameters(function)[1:2] == [node]
