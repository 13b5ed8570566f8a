"""GF125. One of `custom_fwd` and `custom_bwd` without the other."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import written_methods
from gradfix.analysis.graph import origins, returned_values
from gradfix.analysis.names import Method, qualified_name
from gradfix.analysis.syntax import Module, argument, called_name, has_decorator, is_none, last_name, walk
from gradfix.analysis.torch_ops import operations_with, words
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import expression
from gradfix.rewrite.imports import spell
from gradfix.rewrite.statements import decorate

# Autocast runs these in the lower precision. Without it they refuse operands of two types.
_AUTOCAST = words("""
    mm bmm mv matmul addmm addbmm baddbmm addmv linear einsum conv1d conv2d conv3d conv_transpose1d conv_transpose2d
    conv_transpose3d conv1d_input conv2d_input conv3d_input conv1d_weight conv2d_weight conv3d_weight
""")
_OWN_CASTS = operations_with("conversion", element="cast") | operations_with(element="given") | {"autocast"}


@rule("GF125", "unpaired-autocast", triggers=("custom_fwd", "custom_bwd"))
def unpaired_autocast(module: Module) -> Iterator[Diagnostic]:
    """`forward` has `custom_fwd` and `backward` lacks `custom_bwd`, or the reverse.

    Under autocast, `forward` gives a result in the lower precision, and `backward` runs without autocast. A product of
    that gradient and a saved float32 tensor raises. `custom_bwd` alone always raises.

    Before:

    ```python
    import torch

    class Project(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type="cuda")
        def forward(ctx, x, weight):
            ctx.save_for_backward(weight)
            return x.mm(weight)

        @staticmethod
        def backward(ctx, grad):
            return grad.mm(ctx.saved_tensors[0].t()), None
    ```

    After:

    ```python
    import torch

    class Project(torch.autograd.Function):
        @staticmethod
        @torch.amp.custom_fwd(device_type="cuda")
        def forward(ctx, x, weight):
            ctx.save_for_backward(weight)
            return x.mm(weight)

        @staticmethod
        @torch.amp.custom_bwd(device_type="cuda")
        def backward(ctx, grad):
            return grad.mm(ctx.saved_tensors[0].t()), None
    ```

    With `cast_inputs`, or a `backward` that has no such product or casts for itself, the code is left alone.
    `custom_bwd` is an unsafe fix unless `forward` returns such a product as it is.
    """
    for function, forward in written_methods(module, "forward"):
        backward = function.backward
        if not backward or backward.module is not module or function.setup_context:
            continue
        first, second = _decorator(forward, "custom_fwd"), _decorator(backward, "custom_bwd")
        if first and not second and not _casts_inputs(first) and _mixes_types(backward):
            message = "`backward` lacks `custom_bwd`, so it raises on the gradient that autocast gives it."
            yield _diagnose(backward, first, "custom_bwd", message, is_sure=_gives_lower_precision(forward))
        elif second and len(forward.node.decorator_list) == 1 and has_decorator(forward.node, "staticmethod"):
            yield _diagnose(forward, second, "custom_fwd", "`forward` lacks `custom_fwd`, so `custom_bwd` raises.")


def _diagnose(method: Method, partner: ast.expr, name: str, message: str, is_sure: bool = True) -> Diagnostic:
    edits = paired(method, partner, name)
    return Diagnostic(method.node, message, (Fix.safe if is_sure else Fix.unsafe)(edits) if edits else MANUAL)


def paired(method: Method, partner: ast.expr, name: str) -> list[Edit]:
    """Decorate a method with `name`, from the same module and for the same device as its partner."""
    module, func = method.module, partner.func if isinstance(partner, ast.Call) else partner
    if not (full_name := qualified_name(module, func)):
        return []
    spelled = spell(module, f"{full_name.rpartition('.')[0]}.{name}", method.node, isinstance(func, ast.Name))
    device = argument(partner, None, "device_type") if isinstance(partner, ast.Call) else None
    decorator = expression(module, "{}(device_type={})", spelled, module.source(device)) if device else spelled
    return decorate(module, method.node, decorator, innermost=True)


def _decorator(method: Method, name: str) -> ast.expr | None:
    decorators = method.node.decorator_list
    return next((found for found in decorators if name in (last_name(getattr(found, "func", found)) or "")), None)


def _casts_inputs(decorator: ast.expr) -> bool:
    dtype = argument(decorator, None, "cast_inputs") if isinstance(decorator, ast.Call) else None
    return dtype is not None and not is_none(dtype)


def _gives_lower_precision(forward: Method) -> bool:
    """The gradient has the result's type, which a cast, a float32 bias or a block without autocast would raise."""
    results = [node for value in returned_values(forward.site) for _, node in origins(value)]
    is_product = all(
        called_name(node) in _AUTOCAST or type(getattr(node, "op", None)) is ast.MatMult for node in results
    )
    return is_product and "autocast" not in map(last_name, walk(forward.node))


def _mixes_types(backward: Method) -> bool:
    names = set(map(last_name, walk(backward.node)))
    has_product = any(isinstance(getattr(node, "op", None), ast.MatMult) for node in walk(backward.node))
    return (has_product or not names.isdisjoint(_AUTOCAST)) and names.isdisjoint(_OWN_CASTS)
