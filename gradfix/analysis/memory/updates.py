"""In-place updates of a variable that could be written as a plain assignment."""

import ast
from typing import NamedTuple

from gradfix.analysis.graph import invocations
from gradfix.analysis.syntax import Module, Site, body_of, is_name, last_name, per_module
from gradfix.analysis.torch_ops import has_inplace_name
from gradfix.analysis.values import Dtype, Kind, Values, values_of

# The in-place methods whose plain twin gives the same numbers in the same element type.
TWINNED = frozenset({
    "abs_", "acos_", "add_", "addbmm_", "addcdiv_", "addcmul_", "addmm_", "addmv_", "addr_", "asin_", "atan_", "atan2_",
    "baddbmm_", "bitwise_and_", "bitwise_not_", "bitwise_or_", "bitwise_xor_", "ceil_", "clamp_", "clamp_max_",
    "clamp_min_", "clip_", "copysign_", "cos_", "cosh_", "cumprod_", "cumsum_", "div_", "divide_", "erf_", "erfc_",
    "erfinv_", "exp_", "exp2_", "expm1_", "floor_", "floor_divide_", "fmod_", "frac_", "hypot_", "index_add_",
    "index_copy_", "index_fill_", "index_put_", "lerp_", "log_", "log10_", "log1p_", "log2_", "logit_", "masked_fill_",
    "masked_scatter_", "mul_", "multiply_", "nan_to_num_", "neg_", "negative_", "pow_", "reciprocal_", "relu_",
    "remainder_", "renorm_", "round_", "rsqrt_", "scatter_", "scatter_add_", "sigmoid_", "sign_", "sin_", "sinh_",
    "sqrt_", "square_", "sub_", "subtract_", "tan_", "tanh_", "tril_", "triu_", "true_divide_", "trunc_",
})  # fmt: skip
_OTHER_PRECISIONS = (
    "double", "float64", "DoubleTensor", "half", "float16", "bfloat16", "HalfTensor", "autocast", "from_numpy",
    "as_tensor", "int32", "int16", "int8", "uint8", "short", "byte", "IntTensor", "ByteTensor",
)  # fmt: skip
_DEFAULT_SETTERS = ("set_default_dtype", "set_default_tensor_type")


class Update(NamedTuple):
    """`x += y`, or a chain of in-place `calls` on `x` that is a statement, is assigned to `x` or is returned."""

    statement: ast.stmt
    variable: ast.Name
    calls: tuple[ast.Call, ...] = ()

    @property
    def node(self) -> ast.AST:
        return self.calls[0] if self.calls else self.statement

    @property
    def operands(self) -> list[ast.expr]:
        if isinstance(self.statement, ast.AugAssign):
            return [self.statement.value]
        return [each for call in self.calls for each in (*call.args, *(given.value for given in call.keywords))]


@per_module
def updates(module: Module) -> dict[ast.AST, Update]:
    """The file's updates, by the node that first edits the variable."""
    found = [
        Update(each, each.target)
        for each in module.nodes(ast.AugAssign)
        if isinstance(each.target, ast.Name) and not isinstance(each.op, ast.MatMult)
    ]
    found += filter(None, (_method_update(module, call) for call in module.calls(*sorted(TWINNED))))
    return {each.node: each for each in found}


def _method_update(module: Module, first: ast.Call) -> Update | None:
    if not isinstance(first.func, ast.Attribute) or not isinstance(variable := first.func.value, ast.Name):
        return None
    calls = [first]
    while has_inplace_name(module.attribute_of(calls[-1])) and (call := module.call_of(module.parent(calls[-1]))):
        calls.append(call)
    match statement := module.parent(calls[-1]):
        case ast.Expr() | ast.Return():
            return Update(statement, variable, tuple(calls))
        case ast.Assign([target]) if is_name(target, variable.id):
            return Update(statement, variable, tuple(calls))
    return None


def may_update_tensor(module: Module, update: Update) -> bool:
    """Whether nothing shows that the variable is a number, a list or an array."""
    if update.calls:
        return not values_of(module, update.variable).certainly(Kind.OTHER)
    if isinstance(update.operands[0], ast.List | ast.Tuple | ast.ListComp):
        return False
    values = values_of(module, update.variable)
    return values.seen_as(Kind.TENSOR, Kind.UNKNOWN) and not values.seen_as(Kind.SEQUENCE, Kind.ARRAY, Kind.STRING)


def may_widen(module: Module, update: Update) -> bool:
    """Whether the source shows that the plain operation may give a wider element type than the variable has."""
    if update.calls and all(last_name(call.func) == "masked_fill_" for call in update.calls):
        return False
    own = values_of(module, update.variable).dtype
    others = [values_of(module, each) for each in update.operands]
    others = [each for each in others if not each.certainly(Kind.NUMBER, Kind.NONE, Kind.STRING)]
    if any(_is_wider(each, own) or each.seen_as(Kind.ARRAY) for each in others):
        return True
    if others and any(each.mentions(*_DEFAULT_SETTERS) for each in _files_that_supply(module, update)):
        return True
    if not others or (own in (Dtype.FLOAT, Dtype.DOUBLE) and all(each.dtype for each in others)):
        return False
    if any(body_of(module, each) is body_of(module, update.statement) for each in module.names("np", "numpy")):
        return True
    return any(each.mentions(*_OTHER_PRECISIONS) for each in _files_that_supply(module, update))


def _is_wider(values: Values, own: Dtype | None) -> bool:
    return any(each.dtype and each.dtype > (own or Dtype.FLOAT) for each in values.each)


def _files_that_supply(module: Module, update: Update) -> set[Module]:
    """The file of the update, and those of its callers and their callers."""
    places = [Site(module, update.statement)]
    for _ in range(3):
        functions = {Site(where, found) for where, node in places if (found := where.function_of(node))}
        places += [Site(each.module, each.call) for function in functions for each in invocations(function)]
    return {each.module for each in places}
