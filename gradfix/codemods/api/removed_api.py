"""GF244."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import (
    imported_names,
    is_defined_in_project,
    is_fallback,
    is_unused_import,
    library_calls,
    library_mentions,
)
from gradfix.analysis.names import class_of_self, is_nn_module, qualified_name
from gradfix.analysis.syntax import Module
from gradfix.codemods.api._renamed import REMOVED_FROM_TORCH, REMOVED_FROM_TORCHVISION
from gradfix.codemods.api._tensor_calls import is_tensor_method, method_calls
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.stale_imports import stale_imports
from gradfix.rewrite.statements import replace_statement

_KERNELS = "call the matching function of `torch.nn.functional`, and let autograd find the gradient"
_SAMPLING = "sample from `torch.distributions`, and minimize `-distribution.log_prob(action) * reward`"
_LOADER = "iterate over a `DataLoader`, and customize it with `collate_fn`, `sampler` and `worker_init_fn`"
_URLS = "pass `weights=` to the model, or take the `url` of its weights enum, such as `ResNet50_Weights.IMAGENET1K_V1`"
_COMPLEX = "which works on complex tensors; `torch.view_as_real` and `view_as_complex` convert from and to pairs"
_LOADER_PARTS = "DataLoaderIter _DataLoaderIter _worker_loop _pin_memory_loop _use_shared_memory numpy_type_map"
_MODEL_FILES = "alexnet densenet googlenet inception mobilenet resnet shufflenetv2 squeezenet vgg"
_FFT = {"fft": "fftn", "ifft": "ifftn", "rfft": "rfftn", "irfft": "irfftn"}
_PSTRF = "use `torch.linalg.cholesky`, or `scipy.linalg.lapack.dpstrf` where pivoting is needed"

REMOVED = {
    "torch.utils.ffi": "port the code to `torch.utils.cpp_extension`; `torchvision.ops` has NMS and the RoI layers",
    "torch._thnn": _KERNELS,
    "torch.nn.backends.thnn.backend": _KERNELS,
    "torch.nn._functions": _KERNELS,
    "torch.legacy": "rebuild the model with `torch.nn`, and convert its weights once under PyTorch 0.4",
    "torch.utils.serialization.load_lua": "read `.t7` files with the `torchfile` package",
    "torch.utils.trainer": "write the training loop out, or copy the package from PyTorch 0.4",
    "torch.autograd.stochastic_function": _SAMPLING,
    "torch.autograd.StochasticFunction": _SAMPLING,
    "torch.autograd.function.traceable": "drop the decorator",
    "torch.autograd.gradcheck.iter_tensors": "use `torch.autograd.functional.jacobian`",
    "torch.autograd.gradcheck.make_jacobian": "use `torch.autograd.functional.jacobian`",
    "torch._six": "use the standard library or the `six` package",
    "torch.nn.functional._pointwise_loss": "compute the loss for each element, and take its mean or sum",
    "torch.nn.functional._sample_gumbel": "use `torch.distributions.Gumbel`",
    "torch.nn.functional._gumbel_softmax_sample": "use `F.gumbel_softmax`",
    "torch.distributions.utils._finfo": "use `torch.finfo(tensor.dtype)`",
    "torch.pstrf": _PSTRF,
    **{f"torch.{old}": f"use `torch.fft.{new}`, {_COMPLEX}" for old, new in _FFT.items() if old != "fft"},
    **{f"torch.utils.data.dataloader.{name}": _LOADER for name in _LOADER_PARTS.split()},
    **{f"torchvision.models.{name}.model_urls": _URLS for name in _MODEL_FILES.split()},
    "torchvision.transforms.functional_tensor": "use `torchvision.transforms.functional`",
    "torchvision.transforms.functional_pil": "use `torchvision.transforms.functional`",
}
_METHODS = {
    "reinforce": _SAMPLING,
    "pstrf": _PSTRF,
    **{old: f"use `torch.fft.{new}`, {_COMPLEX}" for old, new in _FFT.items()},
}
_WORDS = (
    "ffi", "_thnn", "_backend", "nn.backends", "_functions", "legacy", "load_lua", "trainer", "tochastic", "traceable",
    "gradcheck", "_six", "_pointwise_loss", "_gumbel", "_finfo", "pstrf", "fft", "dataloader", "model_urls",
    "functional_", "reinforce", "import torch.tensor",
)  # fmt: skip


@rule("GF244", "removed-torch-api", triggers=_WORDS, turn=Turn.AFTER_FIXES)
def removed_torch_api(module: Module) -> Iterator[Diagnostic]:
    """A part of PyTorch that is gone, and that a person must replace.

    The message names the way forward. The main ones:

    | removed | instead |
    | --- | --- |
    | `torch.utils.ffi` | `torch.utils.cpp_extension`; `torchvision.ops` has NMS, RoI pooling and RoI align |
    | `torch._thnn`, `self._backend`, `torch.nn._functions` | `torch.nn.functional` |
    | `torch.legacy`, `load_lua` | `torch.nn`, and the `torchfile` package |
    | `.reinforce()` | `torch.distributions` and `log_prob` |
    | `torch.fft(...)`, `ifft`, `rfft`, `irfft` | the `torch.fft` module, on complex tensors |
    | torchvision's `model_urls` | the weights enums |

    An import that nothing uses is removed, since it alone would stop the file from loading. Code that has a fallback
    is left alone.

    Example:

    ```python
    from torch.utils.ffi import create_extension

    create_extension("_ext.nms", headers=["nms.h"], sources=["nms.c"]).build()
    ```
    """
    for node, name in library_mentions(module, REMOVED):
        if not _is_mended_otherwise(module, node):
            yield Diagnostic(node, f"`{name}` was removed; {REMOVED[name]}.")
    for alias, name, edits in stale_imports(module, REMOVED):
        if not _is_renamed(name):
            yield Diagnostic(alias, f"`{name}` was removed; drop its import.", Fix.safe(edits))
    for statement in module.nodes(ast.Import):
        if statement.names[0].name == "torch.tensor" and not is_fallback(module, statement):
            message = "`torch.tensor` is no longer a module; import the function from `torch`."
            yield Diagnostic(statement, message, _import_tensor(module, statement))
    for call, _ in library_calls(module, {"torch.fft"}):
        yield Diagnostic(call, f"`torch.fft` is now a module; {_METHODS['fft']}.")
    for call, method in method_calls(module, _METHODS):
        if is_tensor_method(module, call, is_torch_only=method.attr not in _FFT):
            yield Diagnostic(call, f"`Tensor.{method.attr}` was removed; {_METHODS[method.attr]}.")
    for backend in module.attributes("_backend"):
        if _is_modules_backend(module, backend):
            yield Diagnostic(backend, f"Modules no longer have a `_backend`; {_KERNELS}.")


def _import_tensor(module: Module, statement: ast.Import) -> Fix:
    """Even when there was such a module, the import gave the function of that name."""
    name = statement.names[0].asname
    new = f"from torch import tensor{f' as {name}' * (name != 'tensor')}" if name else "import torch"
    return Fix.safe(replace_statement(module, statement, new)) if len(statement.names) == 1 else MANUAL


def _is_renamed(name: str | None) -> bool:
    return name in REMOVED_FROM_TORCH or name in REMOVED_FROM_TORCHVISION


def _is_mended_otherwise(module: Module, node: ast.AST) -> bool:
    if isinstance(node, ast.alias):
        return _is_renamed(imported_names(module)[node]) or is_unused_import(module, node)
    return _is_renamed(qualified_name(module, module.parent(node)))


def _is_modules_backend(module: Module, node: ast.Attribute) -> bool:
    cls = class_of_self(module, node.value)
    if not cls or not is_nn_module(cls) or is_fallback(module, node):
        return False
    return not is_defined_in_project(module, "_backend")
