"""GF253. Binary cross entropy on tensors of different rank."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import age_before, failure_fix
from gradfix.analysis.graph import destinations, origins
from gradfix.analysis.names import external_calls
from gradfix.analysis.syntax import Module, Site, argument, last_name
from gradfix.analysis.values import values_of
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace

_SAME_SHAPES = (1, 7)


@rule("GF253", "bce-target-shape", triggers=("BCELoss", "binary_cross_entropy", "MarginRanking", "margin_ranking"))
def bce_target_shape(module: Module) -> Iterator[Diagnostic]:
    """Binary cross entropy gets an input and a target of different rank.

    Old releases asked only for the same number of elements, so an `(N, 1)` output went with `N` labels. Today that
    raises. The rule fires where the source shows both ranks, and in old code where the target is a vector.

    `MarginRankingLoss` is reported too. It used to broadcast, so a column against a vector compared every pair.

    Before:

    ```python
    import torch

    criterion = torch.nn.BCELoss()
    loss = criterion(torch.rand(8, 1), torch.ones(8))
    ```

    After:

    ```python
    import torch

    criterion = torch.nn.BCELoss()
    loss = criterion(torch.rand(8, 1).reshape(-1), torch.ones(8))
    ```
    """
    for call in _loss_calls(module, "MarginRankingLoss", "margin_ranking_loss"):
        if len({values_of(module, side).rank for side in call.args[:3]} - {None}) > 1:
            yield Diagnostic(call, "A ranking loss now needs its inputs and its target to have the same rank.")
    for call in _loss_calls(module, "BCELoss", "binary_cross_entropy"):
        pair = argument(call, 0, "input"), argument(call, 1, "target")
        ranks = {values_of(module, side).rank: side for side in pair if side}
        if len(ranks) == 2 and 1 in ranks and None not in ranks:
            other = next(item for rank, item in ranks.items() if rank != 1)
            message = f"`{module.brief(call)}` compares tensors of different shapes, which raises today."
            # Unreduced losses had the input's shape.
            is_reduced = values_of(module, call).rank == 0 or other is pair[1]
            edits = replace(module, other, "{}.reshape(-1)", other)
            fix = failure_fix(Site(module, call), edits, ranks=ranks.values()) if is_reduced else Fix.unsafe(edits)
            yield Diagnostic(call, message, fix)
        elif set(ranks) == {1, None} and ranks[1] is pair[1] and _may_be_a_column(module, call, ranks[None]):
            message = f"`{module.brief(call)}` raises today unless `{module.brief(ranks[None])}` is a vector too."
            yield Diagnostic(call, message, Fix.safe(replace(module, ranks[None], "{}.reshape(-1)", ranks[None])))


def _may_be_a_column(module: Module, call: ast.Call, other: ast.expr) -> bool:
    """In old code an input of unknown rank is flattened, which changes nothing if it is a vector."""
    is_flat = isinstance(other, ast.Call) and last_name(other.func) in ("reshape", "view", "flatten", "squeeze")
    return not is_flat and values_of(module, call).rank == 0 and age_before(module, _SAME_SHAPES) is not None


def _loss_calls(module: Module, layer: str, function: str) -> Iterator[ast.Call]:
    yield from (call for call, _ in external_calls(module, [f"torch.nn.functional.{function}"]))
    criteria = [call for call, _ in external_calls(module, [f"torch.nn.{layer}"])]
    calls = []
    for criterion in criteria:
        for use in (read.node for read in destinations(Site(module, criterion)) if read.module is module):
            if call := module.call_of(use):
                calls.append(call)
            elif module.attribute_of(use) in ("cuda", "to") and (moved := module.call_of(module.parent(use))):
                criteria += [moved] if moved not in criteria else []
    # Another loss in the same variable may rely on broadcasting.
    yield from (
        call
        for call in dict.fromkeys(calls)
        if all(source.node in criteria for source in origins(Site(module, call.func)))
    )
