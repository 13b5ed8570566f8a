"""GF244."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import (
    is_defined_in_project,
    is_fallback,
    library_calls,
)
from gradfix.analysis.names import class_of_self, is_nn_module
from gradfix.analysis.syntax import Module
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.api._tensor_calls import is_tensor_method, method_calls
from gradfix.codemods.extensions.port import FFI, is_left_to_the_port
from gradfix.codemods.libraries.helpers import method_through_helper, through_helper
from gradfix.codemods.libraries.reporting import removed_names
from gradfix.codemods.libraries.tables.advice import GONE_FROM_TENSOR, GONE_FROM_TORCH, KERNELS
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.statements import replace_statement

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
    | `torch.utils.ffi`, where no build script goes with it | write one, which GF294 [ports](extensions.md) |
    | `torch._thnn`, `self._backend`, `torch.nn._functions` | `torch.nn.functional` |
    | `torch.legacy`, `load_lua` | `torch.nn`, and the `torchfile` package |
    | `.reinforce()` | `torch.distributions` and `log_prob` |
    | torchvision's `model_urls` | the weights enums |

    `torch.fft(...)`, `ifft`, `rfft` and `irfft`, also as methods, become short functions in the file, which keep real
    and imaginary parts on a last axis. An import that nothing uses is removed, since it alone would stop the file from
    loading. Code that has a fallback is left alone.

    Example:

    ```python
    from torch.utils.serialization import load_lua

    model = load_lua("vgg.t7")
    ```
    """
    for found in removed_names(module, GONE_FROM_TORCH):
        if not (found.message.startswith(f"`{FFI}") and is_left_to_the_port(module, found.node)):
            yield found
    for statement in module.nodes(ast.Import):
        if statement.names[0].name == "torch.tensor" and not is_fallback(module, statement):
            message = "`torch.tensor` is no longer a module; import the function from `torch`."
            yield Diagnostic(statement, message, _import_tensor(module, statement))
    for call, _ in library_calls(module, {"torch.fft"}):
        fix = through_helper(module, call.func, "torch.fft")
        yield Diagnostic(call, f"`torch.fft` is now a module; {GONE_FROM_TENSOR['fft']}.", fix)
    for call, method in method_calls(module, GONE_FROM_TENSOR):
        if is_tensor_method(module, call, is_torch_only="fft" not in method.attr):
            message = f"`Tensor.{method.attr}` was removed; {GONE_FROM_TENSOR[method.attr]}."
            yield Diagnostic(call, message, method_through_helper(module, call, method))
    for backend in module.attributes("_backend"):
        if _is_modules_backend(module, backend):
            yield Diagnostic(backend, f"Modules no longer have a `_backend`; {KERNELS}.")


def _import_tensor(module: Module, statement: ast.Import) -> Fix:
    """Even when there was such a module, the import gave the function of that name."""
    name = statement.names[0].asname
    new = f"from torch import tensor{f' as {name}' * (name != 'tensor')}" if name else "import torch"
    return Fix.safe(replace_statement(module, statement, new)) if len(statement.names) == 1 else MANUAL


def _is_modules_backend(module: Module, node: ast.Attribute) -> bool:
    cls = class_of_self(module, node.value)
    is_module = is_nn_module(cls) if cls else values_of(module, node.value).certainly(Kind.MODULE)
    if not is_module or is_fallback(module, node):
        return False
    return not is_defined_in_project(module, "_backend")
