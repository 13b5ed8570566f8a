"""GF210. Softmax with an implicit dimension."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_old, library_calls
from gradfix.analysis.graph import destinations
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking
from gradfix.analysis.values import operand_values, rank_is_proved, rank_rests_on_unseen_callers
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.lists import add_arguments, named

_FUNCTIONS = frozenset(f"torch.nn.functional.{name}" for name in ("softmax", "log_softmax", "softmin"))
_LAYERS = frozenset(f"torch.nn.{name}" for name in ("Softmax", "LogSoftmax", "Softmin"))


@rule("GF210", "softmax-dim", triggers=("oftmax", "oftmin"))
def softmax_dim(module: Module) -> Iterator[Diagnostic]:
    """`softmax` with no `dim`, on an input whose rank is known.

    PyTorch warns, and picks dimension 0 for an input of rank 0, 1 or 3, and dimension 1 for any other. The fix writes
    that choice down.

    Before:

    ```python
    import torch.nn.functional as F

    def classify(features):
        return F.log_softmax(features.view(-1, 10))
    ```

    After:

    ```python
    import torch.nn.functional as F

    def classify(features):
        return F.log_softmax(features.view(-1, 10), dim=1)
    ```

    Where the rank is not known, the call still gives its old result and is left alone. So is one whose rank comes from
    the callers of a function or module that is also handed to other code.
    """
    for call, name in library_calls(module, _FUNCTIONS | _LAYERS):
        is_layer = name in _LAYERS
        if argument(call, 0 if is_layer else 1, "dim") or has_unpacking(call):
            continue
        calls = [(where, where.call_of(use)) for where, use in destinations(Site(module, call))]
        dims = {_implicit_dim(*other_call) for other_call in (calls if is_layer else [(module, call)])}
        if len(dims) == 1 and (dim := dims.pop()) is not None:
            message = f"`{module.brief(call)}` leaves its dimension implicit, which is deprecated."
            yield Diagnostic(call, message, Fix.safe(add_arguments(module, call, named(module, "dim", str(dim)))))


def _implicit_dim(module: Module, call: ast.Call | None) -> int | None:
    given = call and argument(call, 0, "input")
    ranks = {value.rank for value in operand_values(module, given).each} if given else {None}
    dims = {None if rank is None else 0 if rank in (0, 1, 3) else 1 for rank in ranks}
    dim = dims.pop() if len(dims) == 1 else None
    if dim is None or not given or rank_rests_on_unseen_callers(Site(module, given)):
        return None
    return dim if is_old(module) or rank_is_proved(module, given) else None
