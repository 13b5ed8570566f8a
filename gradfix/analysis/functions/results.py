"""Whether an expression is a tuple, and of what length. Autograd tells one result from several by that."""

import ast

from gradfix.analysis.graph import origins
from gradfix.analysis.names import function_of_method, qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    assigned_value,
    body_of,
    integer,
    is_none,
    last_name,
    per_round,
    reaching,
    uses_of,
)
from gradfix.analysis.torch_ops import TUPLE_GIVEN_A_DIMENSION, TUPLE_RESULTS, operations_with

SINGLE, NONE, LIST, SOME_TUPLE, UNKNOWN = range(-1, -6, -1)
_TENSOR_METHODS = operations_with("new", "view", "conversion", "detached")


def is_tuple_length(length: int) -> bool:
    return length >= 0 or length == SOME_TUPLE


@per_round(on_cycle=frozenset())
def result_lengths(site: Site) -> frozenset[int]:
    """The lengths that the value may have as a tuple, or the constants above. Variables and helpers are followed."""
    return frozenset(length for origin in origins(site, True) for length in _lengths(*origin))


def _lengths(module: Module, node: ast.AST) -> frozenset[int] | set[int]:
    match node:
        case ast.Tuple(elements):
            return {SOME_TUPLE if any(isinstance(element, ast.Starred) for element in elements) else len(elements)}
        case ast.List() | ast.ListComp():
            return {LIST}
        case ast.Constant():
            return {NONE if is_none(node) else SINGLE}
        case ast.UnaryOp() | ast.Compare() | ast.Attribute(attr="data" | "grad" | "T"):
            return {SINGLE}
        case ast.BinOp(left, operator, right):
            return _combined(result_lengths(Site(module, left)), operator, Site(module, right))
        case ast.Attribute(attr="saved_tensors" | "saved_variables"):
            return {SOME_TUPLE}
        case ast.Subscript(whole, ast.Slice()):
            return {SOME_TUPLE if is_tuple_length(length) else length for length in result_lengths(Site(module, whole))}
        case ast.Subscript():
            return {SINGLE}
        case ast.Call():
            return {_of_call(module, node)}
        case ast.Name(ctx=ast.Store()):
            return _of_stored_name(module, node)
        case ast.arg():
            return {_of_parameter(module, node)}
    return {UNKNOWN}


def _combined(lefts: frozenset[int], operator: ast.operator, right: Site) -> set[int]:
    found = set()
    # The left side is empty while a loop's `x += y` is being followed back to itself.
    for first in lefts or {UNKNOWN}:
        for second in result_lengths(right) or {UNKNOWN}:
            is_scaled = isinstance(operator, ast.Mult) and SINGLE in lefts and first != SINGLE
            if is_scaled or not isinstance(operator, ast.Add | ast.Mult):
                found.add(SINGLE)
            elif LIST in (first, second):
                found.add(LIST)
            elif isinstance(operator, ast.Add) and min(first, second) >= 0:
                found.add(first + second)
            elif isinstance(operator, ast.Mult) and first >= 0 and (times := integer(right.node)) is not None:
                found.add(first * max(times, 0))
            elif is_tuple_length(first) or is_tuple_length(second):
                found.add(SOME_TUPLE)
            else:
                found.add(SINGLE if isinstance(operator, ast.Mult) or SINGLE in (first, second) else UNKNOWN)
    return found


def _of_stored_name(module: Module, name: ast.Name) -> set[int]:
    parent = module.parent(name)
    if isinstance(parent, ast.AugAssign):
        stores = [Site(module, binding.node) for binding in reaching(module, name) if binding.node is not name]
        found = _combined(frozenset[int]().union(*map(result_lengths, stores)), parent.op, Site(module, parent.value))
        repeats = any(isinstance(above, ast.For | ast.While) for above in module.ancestors(name))
        return {SOME_TUPLE if repeats and is_tuple_length(length) else length for length in found}
    is_unpacked = isinstance(parent, ast.Tuple | ast.List)
    return {LIST if isinstance(parent, ast.Starred) else SINGLE if is_unpacked else UNKNOWN}


def _of_parameter(module: Module, parameter: ast.arg) -> int:
    if module.is_vararg(parameter):
        return SOME_TUPLE
    method = body_of(module, parameter)
    is_input = getattr(method, "name", "") in ("forward", "backward") and function_of_method(Site(module, method))
    return SINGLE if is_input else UNKNOWN


def _of_call(module: Module, call: ast.Call) -> int:
    name, full_name = last_name(call.func) or "", qualified_name(module, call.func) or ""
    if full_name in ("builtins.tuple", "builtins.list"):
        return _of_gathered(module, call) if name == "tuple" else LIST
    is_library = full_name.startswith(("torch.", "numpy.")) and not full_name.startswith(("torch.ops.", "torch._"))
    receiver = call.func.value if isinstance(call.func, ast.Attribute) and not full_name else None
    is_of_tensors = name in _TENSOR_METHODS or name.endswith("_")
    is_method = receiver and (is_of_tensors or result_lengths(Site(module, receiver)) == {SINGLE})
    if not (is_library or is_method) or name in ("apply", "forward", "backward"):
        return UNKNOWN
    if name in TUPLE_RESULTS:
        return SOME_TUPLE
    has_dimension = len(call.args) + len(call.keywords) > is_library
    return UNKNOWN if name in TUPLE_GIVEN_A_DIMENSION and has_dimension else SINGLE


def _of_gathered(module: Module, call: ast.Call) -> int:
    """The length of `tuple(items)`, if the list is written out and only grows by unconditional appends."""
    items = call.args[0] if call.args else None
    bindings = reaching(module, items) if isinstance(items, ast.Name) else []
    start = assigned_value(module, bindings[0].node) if len(bindings) == 1 else None
    if not isinstance(start, ast.List) or any(isinstance(item, ast.Starred) for item in start.elts):
        return SOME_TUPLE
    uses = [use for use in uses_of(module, bindings[0]) if use is not items]
    block = module.block_of(module.statement_of(start))
    appends = [module.method_call(use, "append") for use in uses]
    are_appends = all(add and module.parent(add) in block and module.span(add) < module.span(call) for add in appends)
    return len(start.elts) + len(uses) if are_appends else SOME_TUPLE
