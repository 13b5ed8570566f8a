"""GF115. The tuple of saved tensors, taken for a tensor."""

import ast
from collections.abc import Iterator, Sequence

from gradfix.analysis.functions import context_calls, users_of_backward, written_methods
from gradfix.analysis.graph import Mark, callees, follow, reads_of
from gradfix.analysis.names import is_torch_call
from gradfix.analysis.syntax import Module, Site, assignment_targets, has_unpacking, is_name, last_name
from gradfix.analysis.torch_ops import OPERATIONS, index_holder
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace

_TAKE_A_TENSOR = {*OPERATIONS, "where"} - {"cat", "stack", "grad", "einsum", "meshgrid", "is_tensor"}


@rule("GF115", "saved-tensors-not-unpacked", triggers=("saved_tensors", "saved_variables"))
def saved_tensors_not_unpacked(module: Module) -> Iterator[Diagnostic]:
    """`backward` computes with the whole tuple `ctx.saved_tensors`.

    `saved_tensors` is a tuple even if one tensor was saved, so arithmetic on it, or a tensor's method, raises, and
    `== 0` is silently false.

    Before:

    ```python
    from torch.autograd import Function

    class Spike(Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x.gt(0).float()

        @staticmethod
        def backward(ctx, grad):
            x = ctx.saved_tensors
            return grad * (x.abs() < 1)
    ```

    After:

    ```python
    from torch.autograd import Function

    class Spike(Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x.gt(0).float()

        @staticmethod
        def backward(ctx, grad):
            x, = ctx.saved_tensors
            return grad * (x.abs() < 1)
    ```

    If several tensors are saved, or the variable is also used as a tuple, it is only reported.
    """
    for function, backward in written_methods(module, "backward"):
        for saved in backward.context_attributes("saved_tensors", "saved_variables"):
            uses = _uses(Site(module, saved))
            if not (failing := [use for use in uses if _needs_tensor(*use)]):
                continue
            problem = f"`{failing[0].module.brief(failing[0].node)}` is a tuple, not a tensor, at {failing[0].where}"
            users = users_of_backward(function) or [function]
            saves = [call for user in users for _, call in context_calls(user, "save_for_backward")]
            is_one = saves and all(len(call.args) == 1 and not has_unpacking(call) for call in saves)
            if is_one and not any(_needs_tuple(*use) for use in uses):
                yield Diagnostic(saved, f"{problem}.", Fix.safe(unpacked(module, saved)))
            else:
                yield Diagnostic(saved, f"{problem}; unpack the tensors that were saved.")


def _uses(saved: Site) -> list[Site]:
    """The uses of the tuple, in `backward` and in the helpers that it is passed to."""

    def onward(site: Site) -> Sequence[Site | Mark]:
        module, node = site
        match assignment_targets(module, node):
            case [ast.Name() as variable]:
                return reads_of(Site(module, variable)) or []
        if not isinstance(node, ast.expr) or not (call := module.call_taking(node)):
            return [Mark.END]
        parameters = [(helper.function.module, helper.parameter_for(node)) for helper in callees(module, call)]
        reads = [read for home, name in parameters if name for read in reads_of(Site(home, name)) or ()]
        # A helper that tests what it is given may take either.
        return reads if reads and not any(is_tested(*read) for read in reads) else [Mark.END]

    def is_tested(module: Module, read: ast.AST) -> bool:
        call = module.call_taking(read)
        return call is not None and last_name(call.func) in ("isinstance", "is_tensor", "type", "hasattr")

    return follow([saved], onward).ends


def unpacked(module: Module, saved: ast.Attribute) -> list[Edit]:
    match module.parent(saved):
        case ast.Assign([ast.Name() as variable]):
            return [Edit(module.path, *module.span(variable), (f"{variable.id},",))]
    return replace(module, saved, "{}[0]", saved)


def _needs_tensor(module: Module, use: ast.AST) -> bool:
    match parent := module.parent(use):
        case ast.Attribute(_, name):
            return not hasattr(tuple, name)
        case ast.BinOp(left, ast.Add() | ast.Mult() as operator, right):
            other = values_of(module, right if left is use else left)
            is_repeated = isinstance(operator, ast.Mult) and not other.seen_as(Kind.TENSOR)
            is_fraction = isinstance(getattr(right if left is use else left, "value", None), float)
            return is_fraction or (other.seen_as(Kind.TENSOR, Kind.NUMBER) and not is_repeated)
        case ast.BinOp(left, operator):
            return not (isinstance(operator, ast.Mod) and left is not use)
        case ast.UnaryOp(operator):
            return not isinstance(operator, ast.Not)
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            return True
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            return values_of(module, right if left is use else left).certainly(Kind.NUMBER, Kind.TENSOR)
        case ast.Call(func) if last_name(func) in _TAKE_A_TENSOR:
            is_method = isinstance(func, ast.Attribute) and values_of(module, func.value).certainly(Kind.TENSOR)
            return is_method or is_torch_call(module, parent) or is_name(func, "abs")
    return False


def _needs_tuple(module: Module, use: ast.AST) -> bool:
    """`grad[saved]` does not count: a tuple of one index selects what the index does."""
    parent = module.parent(use)
    is_indexed = isinstance(parent, ast.Subscript) and isinstance(parent.slice, ast.Constant)
    is_passed = module.call_taking(use) and not _needs_tensor(module, use)
    is_unpacked = isinstance(parent, ast.Starred | ast.For | ast.comprehension | ast.Assign)
    return bool(is_indexed or is_passed or is_unpacked) and not index_holder(module, use)
