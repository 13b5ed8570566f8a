"""GF242, GF243 and GF248: calls that still run, and that no rewrite is sure to keep the same."""

from collections.abc import Iterator

from gradfix.analysis.age import library_calls, library_uses
from gradfix.analysis.syntax import Module
from gradfix.codemods.rule import Diagnostic, rule

DEPRECATED = {
    "torch.svd": "use `torch.linalg.svd(a, full_matrices=False)`, which returns V transposed",
    "torch.lu": "use `torch.linalg.lu_factor`, or `lu_factor_ex` for the status",
    "torch.lu_solve": "use `torch.linalg.lu_solve(lu, pivots, b)`, which takes the right-hand side last",
    "torch.triangular_solve": "use `torch.linalg.solve_triangular(a, b, upper=...)`, which returns only the solution",
    "torch.nn.UpsamplingNearest2d": "use `nn.Upsample` with mode `nearest`",
    "torch.nn.UpsamplingBilinear2d": "use `nn.Upsample` with mode `bilinear` and `align_corners=True`",
    "torch.testing.assert_allclose": "use `torch.testing.assert_close`, whose checks and tolerances are stricter",
    "torch.nn.utils.weight_norm": "use `nn.utils.parametrizations.weight_norm`, which has no `weight_g` or `weight_v`",
    "torch.utils._pytree._register_pytree_node": "use `register_pytree_node`, which also registers with the C++ pytree",
    "torch.backends.cuda.sdp_kernel": "use `torch.nn.attention.sdpa_kernel`, which takes a list of backends",
    "functorch.make_functional": "use `torch.func.functional_call`",
    "functorch.make_functional_with_buffers": "use `torch.func.functional_call`",
    "functorch.combine_state_for_ensemble": "use `torch.func.stack_module_state`",
    "torchvision.transforms.v2.ToTensor": "use `v2.ToImage()` and then `v2.ToDtype(torch.float32, scale=True)`",
}
_WORDS = (
    "svd", ".lu(", "import lu", "lu_solve", "triangular_solve", "Upsampling", "assert_allclose", "weight_norm",
    "sdp_kernel", "functorch", "v2", "_register_pytree_node",
)  # fmt: skip


@rule("GF242", "deprecated-name", triggers=_WORDS)
def deprecated_name(module: Module) -> Iterator[Diagnostic]:
    """A deprecated PyTorch name whose replacement behaves differently.

    The code still runs. The message names the replacement and the difference: `torch.svd`, `lu`, `lu_solve`,
    `triangular_solve`, `nn.UpsamplingNearest2d`, `nn.UpsamplingBilinear2d`, `testing.assert_allclose`,
    `nn.utils.weight_norm`, `sdp_kernel`, `_register_pytree_node`, functorch's `make_functional` family, and
    torchvision's `v2.ToTensor`.

    Example:

    ```python
    import torch

    u, s, v = torch.svd(weight)
    ```
    """
    for node, name in library_uses(module, DEPRECATED):
        # `torch.nn.utils.weight_norm` is also a module.
        if not module.attribute_of(node):
            yield Diagnostic(node, f"`{name}` is deprecated; {DEPRECATED[name]}.")


@rule("GF243", "load-without-weights-only", triggers=("load",), default=False)
def load_without_weights_only(module: Module) -> Iterator[Diagnostic]:
    """`torch.load` is called without `weights_only`.

    Since PyTorch 2.6 it loads only tensors and plain containers by default, so a file that holds a whole model or an
    `argparse.Namespace` fails to load. Save a `state_dict`, or allow the classes with
    `torch.serialization.add_safe_globals`. GF263 reports the calls that are seen to load such objects.

    Most checkpoints load as they are, so this rule runs only when it is selected.

    Example:

    ```python
    import torch

    state = torch.load("model.pth")
    ```
    """
    for call, _ in library_calls(module, {"torch.load"}):
        if all(given.arg not in (None, "weights_only") for given in call.keywords):
            yield Diagnostic(
                call,
                "`torch.load` now refuses files that hold more than tensors; pass `weights_only=True` if this one "
                "does not, or allow its classes with `torch.serialization.add_safe_globals`.",
            )


@rule("GF248", "torch-norm", triggers=("norm(",), default=False)
def torch_norm(module: Module) -> Iterator[Diagnostic]:
    """`torch.norm` is deprecated in PyTorch's documentation.

    `torch.linalg.vector_norm` and `matrix_norm` say which norm is meant; `torch.linalg.norm(a, 2)` is not the same as
    `torch.norm(a, 2)` for a matrix. The call does not warn and current code uses it widely, so this rule runs only
    when it is selected.

    Example:

    ```python
    import torch

    penalty = torch.norm(weight, 2)
    ```
    """
    for call, _ in library_calls(module, {"torch.norm"}):
        yield Diagnostic(call, "`torch.norm` is deprecated; use `torch.linalg.vector_norm` or `matrix_norm`.")
