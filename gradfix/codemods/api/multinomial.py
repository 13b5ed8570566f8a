"""GF249."""

from collections.abc import Iterator

from gradfix.analysis.age import library_calls
from gradfix.analysis.syntax import Module, has_unpacking
from gradfix.codemods.api._tensor_calls import is_tensor_method, method_calls
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.lists import set_arguments


@rule("GF249", "multinomial-without-count", triggers=("multinomial",))
def multinomial_without_count(module: Module) -> Iterator[Diagnostic]:
    """`multinomial` is called without the number of samples.

    Variables drew one sample by default. The argument is required since PyTorch 0.4.

    Before:

    ```python
    action = probabilities.multinomial()
    ```

    After:

    ```python
    action = probabilities.multinomial(1)
    ```
    """
    functions = [call for call, _ in library_calls(module, {"torch.multinomial"}) if len(call.args) == 1]
    methods = [call for call, _ in method_calls(module, ["multinomial"]) if not call.args]
    for call in (
        *functions,
        *(definition for definition in methods if is_tensor_method(module, definition, is_torch_only=True)),
    ):
        if not has_unpacking(call) and all(given.arg == "replacement" for given in call.keywords):
            fix = Fix.safe(set_arguments(module, call, [*call.args, "1", *call.keywords]))
            yield Diagnostic(call, "`multinomial` now requires the number of samples, which was 1.", fix)
