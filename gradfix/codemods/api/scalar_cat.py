"""GF254."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import RANK_TESTS, failure_fix, is_guarded
from gradfix.analysis.graph import members, origins
from gradfix.analysis.names import external_calls
from gradfix.analysis.syntax import Module, Site, argument
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.api import hints
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.rewrite.renames import rename_use


@rule("GF254", "scalar-cat", triggers=("cat(",), turn=Turn.LATE)
def scalar_cat(module: Module) -> Iterator[Diagnostic]:
    """`torch.cat` joins 0-dimensional tensors.

    Losses and full reductions were vectors of one element before PyTorch 0.4. Today they have no dimension to be
    joined along, and `cat` raises an error. The rule fires only where every part is seen to be such a scalar.

    Before:

    ```python
    import torch

    def hardest(distances):
        return torch.cat([torch.max(row) for row in distances])
    ```

    After:

    ```python
    import torch

    def hardest(distances):
        return torch.stack([torch.max(row) for row in distances])
    ```
    """
    for call, _ in external_calls(module, ["torch.cat"]):
        parts, dim = argument(call, 0, "tensors"), argument(call, 1, "dim")
        if not parts or (dim and ast.unparse(dim) not in ("0", "-1")):
            continue
        is_local = not any(isinstance(source.node, ast.arg | ast.Call) for source in origins(Site(module, parts)))
        found = members(Site(module, parts)) if is_local else []
        if found and all(map(_is_scalar, found)) and not is_guarded(module, call, RANK_TESTS):
            message = f"`{module.brief(call)}` joins 0-dimensional tensors, which is an error."
            edits, own = (
                rename_use(module, call.func, "torch.stack"),
                [node for where, node in found if where is module],
            )
            yield Diagnostic(call, message, failure_fix(Site(module, call), edits, ranks=own))


def _is_scalar(part: Site) -> bool:
    # Most lists hold feature maps, which are costly to trace.
    if not hints.may_be(hints.SCALAR, *part):
        return False
    values = values_of(*part)
    return values.rank == 0 and values.certainly(Kind.TENSOR, Kind.UNKNOWN)
