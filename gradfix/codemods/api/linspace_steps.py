"""GF252. `linspace` and `logspace` without `steps`."""

from collections.abc import Iterator

from gradfix.analysis.names import external_calls
from gradfix.analysis.syntax import Module, argument, has_unpacking
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.lists import add_arguments, named


@rule("GF252", "linspace-steps", triggers=("linspace", "logspace"))
def linspace_steps(module: Module) -> Iterator[Diagnostic]:
    """`linspace` or `logspace` is called without `steps`.

    It was 100 by default, and is required today.

    Before:

    ```python
    import torch

    x = torch.linspace(0, 1)
    ```

    After:

    ```python
    import torch

    x = torch.linspace(0, 1, steps=100)
    ```
    """
    for call, name in external_calls(module, ("torch.linspace", "torch.logspace")):
        if not argument(call, 2, "steps") and not has_unpacking(call):
            fix = Fix.safe(add_arguments(module, call, named(module, "steps", "100")))
            yield Diagnostic(call, f"`{name}` has no default for `steps` any more; it was 100.", fix)
