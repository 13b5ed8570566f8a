"""What the uses of a variable prove about its value."""

import ast

from gradfix.analysis.names import is_torch_call
from gradfix.analysis.syntax import (
    Module,
    Project,
    called_name,
    ends_tangled,
    integer,
    is_name,
    keyword,
    last_name,
    per_module,
    per_run,
    uses_after,
)
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import tables
from gradfix.analysis.values.model import PANDAS, Kind, Value, Values, as_tensor
from gradfix.analysis.values.solver import Solver

_TYPE_TESTS = words("isinstance type hasattr is_tensor")
_CHANGES_RANK = words("unsqueeze_ squeeze_ resize_ resize_as_ set_")
# An object that is not known to be anything else and has one of these is taken for a tensor.
_TENSOR_METHODS = tables.TENSOR_ONLY | words("dim numel nelement numpy topk t")
_ALSO_IN_PANDAS = words("eq ne lt le gt ge pow abs")
_ON_DATA = frozenset({*tables.REDUCTIONS, *tables.PRESERVING, *tables.CASTS, *tables.ARITHMETIC}) - {"copy"}
_TAKE_A_TENSOR = {*tables.REDUCTIONS, *tables.PRESERVING, *tables.FLOATING, *tables.LOSS_FUNCTIONS} - {"normal"}


@per_module
def imports_library(module: Module, library: str) -> bool:
    """Whether the file imports the library, or names it after a star import."""
    sources = [node.module or "" for node in module.nodes(ast.ImportFrom)]
    sources += [alias.name for node in module.nodes(ast.Import) for alias in node.names]
    return any(source.partition(".")[0] == library for source in sources) or bool(module.names(library))


@per_run
def uses_torch(project: Project) -> bool:
    modules = filter(None, map(project.module, project.mentioning("torch")))
    return any(imports_library(module, "torch") for module in modules)


def is_tensor_call(module: Module, call: ast.Call) -> bool:
    """Whether only a tensor has a method that is called like this."""
    if not isinstance(call.func, ast.Attribute):
        return False
    name, given = call.func.attr.removesuffix("_"), call.args
    if name in _TENSOR_METHODS:
        return True
    if name in _ALSO_IN_PANDAS:
        return not imports_library(module, "pandas") and (name != "abs" or imports_library(module, "torch"))
    if name in ("size", "new"):
        return imports_library(module, "torch") or (name == "size" and bool(given))
    if name == "view":
        return len(given) > 1 or (len(given) == 1 and integer(given[0]) is not None)
    if name in ("max", "min") and len(given) == 1 and integer(given[0]) is not None and _is_taken_as_pair(module, call):
        return imports_library(module, "torch")
    is_computed_with = isinstance(module.parent(call), ast.BinOp) or module.attribute_of(call) in tables.REDUCTIONS
    if name in tables.CASTS and is_computed_with:
        return True
    return name in _ON_DATA and (last_name(call.func.value) == "data" or keyword(call, "dim") is not None)


def _is_taken_as_pair(module: Module, call: ast.Call) -> bool:
    """`_, best = x.max(1)` or `x.max(1)[1].data`. An array's `max(0)` may be unpacked too, but not to drop a half."""
    match parent := module.parent(call):
        case ast.Assign([ast.Tuple([ast.Name("_"), _])]):
            return True
    return isinstance(parent, ast.Subscript) and module.attribute_of(parent) == "data"


def refined_by_use(solver: Solver, module: Module, target: ast.AST, values: Values) -> Values:
    """The values of a variable, given that the code which uses it runs."""
    if not values.seen_as(Kind.UNKNOWN, Kind.TENSOR):
        return values
    is_tangled = ends_tangled(module, uses := uses_after(module, target))
    calls = [] if is_tangled else [call for use in uses if (call := _method_call(module, use))]
    reshapes = [call for call in calls if last_name(call.func) in _CHANGES_RANK]
    if is_tangled or any(_changes_rank(solver, module, call, values) for call in reshapes):
        return values.map(_without_rank)
    is_differentiated = any(map(_is_plain_backward, calls))
    if not is_differentiated and not (values.seen_as(Kind.UNKNOWN) and _is_used_as_tensor(module, uses, calls)):
        return values
    if any(called_name(module.parent(use)) in _TYPE_TESTS for use in uses):
        return values
    values = values.map(lambda value: as_tensor(value) if value.kind is Kind.UNKNOWN and value != PANDAS else value)
    return values.map(_with_one_element) if is_differentiated else values


def _changes_rank(solver: Solver, module: Module, call: ast.Call, values: Values) -> bool:
    """`x.resize_(n).fill_(1)` refills a vector, and after `x = x.squeeze_()` the name is a new variable."""
    may_refill = last_name(call.func) == "resize_" and len(call.args) == values.rank and module.attribute_of(call)
    is_refill = may_refill and all(solver.of(module, size).certainly(Kind.NUMBER) for size in call.args)
    targets, variable = getattr(module.statement_of(call), "targets", ()), getattr(call.func, "value", call)
    return not is_refill and not any(is_name(target, getattr(variable, "id", "")) for target in targets)


def _is_used_as_tensor(module: Module, uses: list[ast.Name], calls: list[ast.Call]) -> bool:
    return any(is_tensor_call(module, call) for call in calls) or any(_is_torch_operand(module, use) for use in uses)


def _is_torch_operand(module: Module, use: ast.expr) -> bool:
    call = module.call_taking(use)
    return bool(call and call.args[:1] == [use] and called_name(call) in _TAKE_A_TENSOR and is_torch_call(module, call))


def _method_call(module: Module, use: ast.expr) -> ast.Call | None:
    parent = module.parent(use)
    if isinstance(parent, ast.Attribute) and parent.attr == "data" and module.attribute_of(parent) in _CHANGES_RANK:
        parent = module.parent(parent)
    return module.call_of(parent) if isinstance(parent, ast.Attribute) else None


def _is_plain_backward(call: ast.Call) -> bool:
    has_gradient = call.args or any(given.arg in ("gradient", None) for given in call.keywords)
    return last_name(call.func) == "backward" and not has_gradient


def _without_rank(value: Value) -> Value:
    return value.with_rank(None) if value.kind is Kind.TENSOR else value


def _with_one_element(value: Value) -> Value:
    return value._replace(single=True) if value.kind is Kind.TENSOR and value.rank != 0 else value
