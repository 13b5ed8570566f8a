"""GF265 and GF266. Integers and floats, which PyTorch used to mix in other ways."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import age_before, failure_fix, is_guarded, is_old, library_calls, library_classes
from gradfix.analysis.graph import origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    assignment_targets,
    called_name,
    has_unpacking,
    is_true,
    keyword,
    last_name,
)
from gradfix.analysis.torch_ops import (
    consumers,
    in_arithmetic,
    index_holder,
    operation_on,
    operation_taking,
    operations,
    words,
)
from gradfix.analysis.values import CASTS, Dtype, Kind, number, operand_values
from gradfix.codemods.api import hints
from gradfix.codemods.api._float_factories import GAVE_FLOATS, held_floats
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import call_method, replace

_RETYPING = frozenset({*CASTS, "type", "type_as", "tolist"})
_NEED_FLOATS = words("mean std var norm dist softmax log_softmax requires_grad_ div_ grid_sample interpolate")
_PRODUCTS = words("mm mv bmm dot matmul addmm linear conv1d conv2d")
# By the position of the argument.
_TAKE_INTEGERS = (words("Embedding embedding one_hot"), words("CrossEntropyLoss NLLLoss cross_entropy nll_loss"))
_PROMOTION = (1, 3)
_IN_PLACE = words("add_ sub_ mul_ pow_ fmod_ remainder_ clamp_ clamp_min_ clamp_max_")
_SCALING = ast.Mult | ast.Pow


@rule("GF265", "range-of-floats", triggers=("arange(", "randint("), turn=Turn.LATE)
def range_of_floats(module: Module) -> Iterator[Diagnostic]:
    """`torch.arange` of integers gave floats up to PyTorch 0.4.0, and `torch.randint` did in 0.4.

    Today both give integers, which `mean`, a matrix product with floats and a gradient reject, and which cut off a
    fraction that is stored in them.

    Before, with `--from-torch 0.3`:

    ```python
    import torch

    def expected_bin(probabilities):
        return probabilities.mv(torch.arange(0, probabilities.size(1)))
    ```

    After:

    ```python
    import torch

    def expected_bin(probabilities):
        return probabilities.mv(torch.arange(0, probabilities.size(1)).float())
    ```

    If the code is known to be that old, every `arange` is fixed, except one whose result is only cast, is copied into
    a tensor, or is used as an index, also by an embedding or a loss. Otherwise a call is fixed where its result is seen
    to need floats.
    """
    if not (age := age_before(module, (1, 0))):
        return
    for call, name in library_calls(module, GAVE_FLOATS):
        if keyword(call, "dtype") or keyword(call, "out") or has_unpacking(call):
            continue
        bounds = [operand_values(module, bound) for bound in call.args] if name == "torch.arange" else []
        if any(bound.dtype is not None and bound.dtype.is_floating for bound in bounds):
            continue
        uses = consumers(Site(module, call), _in_arithmetic)
        if _is_stored_in_tensor(module, call) or (uses and all(map(_is_cast, uses))) or any(map(_needs_integers, uses)):
            continue
        was_float = age.is_stated and (age.newest or age.release) <= GAVE_FLOATS[name]
        # Code for 0.4 often ran on 1.0 too, so there `randint` needs a use that shows floats.
        is_meant = name == "torch.arange" or any(in_arithmetic(*use, ast.Div) for use in uses)
        if (was_float and is_meant) or any(map(_needs_floats, uses)):
            message = f"`{module.brief(call)}` gave floats in old releases, and gives integers today."
            yield Diagnostic(call, message, Fix.safe(call_method(module, call, "float")))


def _is_stored_in_tensor(module: Module, call: ast.Call) -> bool:
    """A row or a slice keeps its element type, and floats would round large integers on the way."""
    match assignment_targets(module, call):
        case [ast.Subscript(owner, index)] if (holder := operand_values(module, owner)).certainly(Kind.TENSOR):
            if holder.dtype is not None and not holder.dtype.is_floating:
                return True
            # A mask or a tensor of indices takes only the same element type.
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            others = [part for part in parts if not isinstance(part, ast.Slice | ast.Constant)]
            return all(operand_values(module, part).certainly(Kind.NUMBER) for part in others)
    return False


def _is_cast(use: Site) -> bool:
    return use.module.attribute_of(use.node) in _RETYPING or called_name(use.module.call_taking(use.node)) == "copy_"


def _in_arithmetic(module: Module, node: ast.AST) -> ast.AST | None:
    return in_arithmetic(module, node, ast.Add, ast.Sub, ast.Mult)


def _needs_integers(use: Site) -> bool:
    module, node = use
    if (call := module.call_taking(node)) and node in call.args[:2]:
        callee = Site(module, call.func)
        names = {name.rpartition(".")[2] for name in (*library_classes(callee), qualified_name(*callee) or "")}
        if names & _TAKE_INTEGERS[call.args.index(node)]:
            return True
    operation = operation_taking(*use)
    is_index = operation and operation.name.startswith(("index_", "gather", "scatter", "embedding"))
    return bool(index_holder(*use) or (is_index and operation and operation.argument(1, "index") is use.node))


def _needs_floats(use: Site) -> bool:
    module, node = use
    update, call = module.parent(node), module.call_taking(node)
    if isinstance(update, ast.AugAssign) and update.target is node:
        return isinstance(update.op, ast.Div) or _is_float(module, update.value)
    if call and (
        last_name(call.func) == "Parameter" or is_true(getattr(keyword(call, "requires_grad"), "value", None))
    ):
        return True
    if own := operation_on(module, node):
        return own.name in _NEED_FLOATS or own.name in _PRODUCTS
    taker = operation_taking(module, node)
    return taker is not None and taker.name in _PRODUCTS


def _is_float(module: Module, node: ast.expr) -> bool:
    values = operand_values(module, node)
    return values.certainly(Kind.NUMBER) and values.dtype is Dtype.FLOAT


@rule("GF266", "integer-tensor-with-float", turn=Turn.LATE)
def integer_tensor_with_float(module: Module) -> Iterator[Diagnostic]:
    """A tensor of integers meets a Python float, which used to be cut to an integer first.

    In place, as in `counts += 1.0` or `clamp_(0., 9.)`, that raises an error today. Otherwise the result is now a
    tensor of floats.

    Before:

    ```python
    import torch

    def inside(width):
        columns = torch.LongTensor([-1, 4, 12])
        return columns.clamp_(0.0, width - 1.0)
    ```

    After:

    ```python
    import torch

    def inside(width):
        columns = torch.LongTensor([-1, 4, 12])
        return columns.clamp_(0, int(width - 1.0))
    ```

    A bound, and a float that is written as a whole number, are fixed. `counts *= 0.5` gave zeros, and is reported;
    cutting a computed float is an unsafe fix. A `clamp` that is not in place is fixed if the code is known
    to be older than PyTorch 1.3, and there a product with a fraction is reported. A count such as `100.0 * correct`
    is left alone.
    """
    for node, tensor, operands in _candidates(module):
        if not hints.may_be(hints.WHOLE_TENSOR, module, tensor) or not _holds_integers(module, tensor):
            continue
        floats = [operand for operand in operands if _is_float(module, operand) or _ends_in_float(module, operand)]
        if floats and not is_guarded(module, node) and (found := _diagnose(module, node, tensor, floats)):
            yield found


def _candidates(module: Module) -> Iterator[tuple[ast.AST, ast.expr, list[ast.expr]]]:
    for update in module.nodes(ast.AugAssign):
        if not isinstance(update.op, ast.Div) and _may_be_float(module, update.value):
            yield update, update.target, [update.value]
    is_older = age_before(module, _PROMOTION) is not None
    for operation in operations(module, *_IN_PLACE, *["clamp"] * is_older):
        given = [*operation.call.args[operation.is_function :], *(word.value for word in operation.call.keywords)]
        if any(_may_be_float(module, operand) for operand in given):
            yield operation.call, operation.operand, given
    for node in module.nodes(ast.BinOp) if is_older else ():
        pairs = [(node.left, node.right), *[(node.right, node.left)] * isinstance(node.op, ast.Mult)]
        for tensor, factor in pairs if isinstance(node.op, _SCALING) else ():
            if (number(factor) or 0) % 1:
                yield node, tensor, [factor]


def _may_be_float(module: Module, node: ast.expr) -> bool:
    """A quick look, which spares the analysis in modern code wherever no float is written."""
    if isinstance(node, ast.Constant) or not is_old(module):
        return any(isinstance(number(part), float) for part in (node, *ast.iter_child_nodes(node)))
    return True


def _ends_in_float(module: Module, node: ast.expr) -> bool:
    """`width - 1.0` as a bound, where `width` is not seen to be a tensor."""
    is_bound = (last_name(getattr(module.call_taking(node), "func", node)) or "").startswith("clamp")
    has_float = isinstance(node, ast.BinOp) and any(isinstance(number(side), float) for side in (node.left, node.right))
    return is_bound and has_float and not operand_values(module, node).seen_as(Kind.TENSOR, Kind.ARRAY)


def _holds_integers(module: Module, tensor: ast.expr) -> bool:
    update = module.parent(tensor)
    is_target = isinstance(update, ast.AugAssign) and update.target is tensor
    values = operand_values(module, tensor)
    if not values.certainly(Kind.TENSOR) or values.dtype not in (Dtype.INTEGER, Dtype.BYTE):
        return False
    # An element of a plain tensor was a Python number before 0.4, and `t[i] += 0.5` stored the sum.
    return not (
        is_target and isinstance(tensor, ast.Subscript) and values.rank in (0, None) and age_before(module, (0, 4))
    )


def _diagnose(module: Module, node: ast.AST, tensor: ast.expr, floats: list[ast.expr]) -> Diagnostic | None:
    code, age = module.brief(node), age_before(module, _PROMOTION)
    if held_floats(Site(module, tensor), age):
        return None
    name = last_name(node.func) or "" if isinstance(node, ast.Call) else ""
    edits = [edit for operand in floats for edit in _as_integer(module, operand)]
    is_count = operand_values(module, tensor).rank == 0
    if isinstance(node, ast.AugAssign) or name.endswith("_"):
        message = f"`{code}` puts floats into a tensor of integers, which cut them off once and is an error today."
        is_exact = name.startswith("clamp") or all(_is_whole(module, operand) for operand in floats)
        if not is_exact and (is_count or any(number(operand) for operand in floats)):
            return Diagnostic(node, f"{message} Make it a tensor of floats, or cut the number with `int`.")
        fix = failure_fix(Site(module, node), edits, elements=[tensor, *floats]) if is_exact else Fix.unsafe(edits)
        return Diagnostic(node, message, fix)
    if not age or not age.is_stated or is_count:
        return None
    message = f"`{code}` gave integers before PyTorch 1.3, with the float cut off first, and gives floats today."
    return Diagnostic(node, message, Fix.safe(edits) if name else MANUAL)


def _is_whole(module: Module, operand: ast.expr) -> bool:
    literals = [number(source.node) for source in origins(Site(module, operand), True)]
    return all(literal is not None and literal % 1 == 0 for literal in literals)


def _as_integer(module: Module, operand: ast.expr) -> list[Edit]:
    literal = number(operand)
    if literal is None or abs(literal) == float("inf"):
        return replace(module, operand, "int({})", operand)
    return replace(module, operand, str(int(literal)))
