"""GF245."""

from collections.abc import Iterator

from gradfix.analysis.age import is_fallback, library_callee
from gradfix.analysis.syntax import Module, has_unpacking, keyword
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import string
from gradfix.rewrite.lists import add_arguments, named

_BASES = {f"torch.nn.modules.conv.{name}" for name in ("_ConvNd", "_ConvTransposeMixin", "_ConvTransposeNd")}
_OLD_PARAMETER_COUNT = 10


@rule("GF245", "conv-padding-mode", triggers=("_ConvNd", "_ConvTranspose", "_pair(", "_single(", "_triple("))
def conv_padding_mode(module: Module) -> Iterator[Diagnostic]:
    """A subclass of the private `_ConvNd` does not pass `padding_mode`.

    The argument is required since PyTorch 1.1. Older convolutions always padded with zeros.

    Before:

    ```python
    from torch.nn.modules.conv import _ConvNd

    class Pointwise(_ConvNd):
        def __init__(self, n):
            super().__init__(n, n, (1,), (1,), (0,), (1,), False, (0,), 1, True)
    ```

    After:

    ```python
    from torch.nn.modules.conv import _ConvNd

    class Pointwise(_ConvNd):
        def __init__(self, n):
            super().__init__(n, n, (1,), (1,), (0,), (1,), False, (0,), 1, True, padding_mode="zeros")
    ```
    """
    for call in module.calls("__init__"):
        count = len(call.args) + len(call.keywords)
        if count < _OLD_PARAMETER_COUNT or has_unpacking(call) or keyword(call, "padding_mode"):
            continue
        callee = library_callee(module, call)
        is_old = callee and callee.name in _BASES and count - callee.explicit_self == _OLD_PARAMETER_COUNT
        if is_old and not is_fallback(module, call):
            fix = Fix.safe(add_arguments(module, call, named(module, "padding_mode", string(module, "zeros"))))
            yield Diagnostic(call, "`_ConvNd.__init__` now requires `padding_mode`.", fix)
