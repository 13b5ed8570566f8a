"""GF236."""

from collections.abc import Iterator

from gradfix.analysis.age import is_catalogued, library_calls
from gradfix.analysis.syntax import Module
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import string
from gradfix.rewrite.lists import add_arguments, named
from gradfix.rewrite.renames import rename_use, renamings
from gradfix.rewrite.stale_imports import stale_imports

_INTERPOLATE = "torch.nn.functional.interpolate"
_BILINEAR = "torch.nn.functional.upsample_bilinear"
SAME_ARGUMENTS = {"torch.nn.functional.upsample": _INTERPOLATE, "torch.nn.functional.upsample_nearest": _INTERPOLATE}


@rule("GF236", "upsample", triggers=("upsample",), turn=Turn.AFTER_FIXES)
def upsample(module: Module) -> Iterator[Diagnostic]:
    """`F.upsample`, `F.upsample_nearest` and `F.upsample_bilinear` are deprecated.

    `F.interpolate` gives the same numbers. `upsample_bilinear` always aligned the corners, so that is spelled out.

    Before:

    ```python
    import torch.nn.functional as F

    coarse = F.upsample(x, scale_factor=2)
    smooth = F.upsample_bilinear(x, size)
    ```

    After:

    ```python
    import torch.nn.functional as F

    coarse = F.interpolate(x, scale_factor=2)
    smooth = F.interpolate(x, size, mode="bilinear", align_corners=True)
    ```
    """
    for node, old, _, edits in renamings(module, SAME_ARGUMENTS):
        if not is_catalogued(module, node):
            yield Diagnostic(node, _message(old), Fix.safe(edits))
    for call, old in library_calls(module, {_BILINEAR}):
        settings = named(module, "mode", string(module, "bilinear", call)), named(module, "align_corners", "True")
        fix = Fix.safe(rename_use(module, call.func, _INTERPOLATE), add_arguments(module, call, *settings))
        yield Diagnostic(call, _message(old), fix)
    for alias, old, edits in stale_imports(module, {_BILINEAR}):
        yield Diagnostic(alias, _message(old), Fix.safe(edits))


def _message(old: str) -> str:
    return f"`{old.rpartition('.')[2]}` is deprecated; use `interpolate`."
