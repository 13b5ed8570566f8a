"""GF241."""

from collections.abc import Iterator

from gradfix.analysis.age import library_calls, supports_older_than
from gradfix.analysis.syntax import Module
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.lists import add_arguments, named

_SEQUENTIAL = "torch.utils.checkpoint.checkpoint_sequential"
_CHECKPOINTS = {"torch.utils.checkpoint.checkpoint", _SEQUENTIAL}
_REENTRANT_KEYWORDS = {"function", "functions", "segments", "input", "preserve_rng_state"}


@rule("GF241", "checkpoint-without-use-reentrant", triggers=("utils.checkpoint", "import checkpoint", ", checkpoint"))
def checkpoint_without_use_reentrant(module: Module) -> Iterator[Diagnostic]:
    """`checkpoint` is called without `use_reentrant`.

    PyTorch warns that the argument will be required. `use_reentrant=True` is what the call has always done; `False`
    is the recommended variant, but can change which tensors get a gradient. A call with `**` is left alone, and so
    is a project whose requirements allow a release that lacks the argument.

    Before:

    ```python
    from torch.utils.checkpoint import checkpoint

    y = checkpoint(block, x)
    ```

    After:

    ```python
    from torch.utils.checkpoint import checkpoint

    y = checkpoint(block, x, use_reentrant=True)
    ```
    """
    for call, name in library_calls(module, _CHECKPOINTS):
        if supports_older_than(module, "torch", (2, 0) if name == _SEQUENTIAL else (1, 11)):
            continue
        by_position = name == _SEQUENTIAL and len(call.args) > 3
        if not by_position and all(given.arg in _REENTRANT_KEYWORDS for given in call.keywords):
            fix = Fix.safe(add_arguments(module, call, named(module, "use_reentrant", "True")))
            yield Diagnostic(call, "Leaving out `use_reentrant` is deprecated; `True` keeps the behaviour.", fix)
