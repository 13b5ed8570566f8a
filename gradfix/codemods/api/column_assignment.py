"""GF269."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import RANK_TESTS, is_guarded, may_be_older_than
from gradfix.analysis.syntax import Module, assigned_value, integer, is_target
from gradfix.analysis.torch_ops import as_operation
from gradfix.analysis.values import Kind, operand_values
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.operators import replace_group

_STRICT_SHAPES = (0, 4)


@rule("GF269", "column-into-vector", triggers=("]",), turn=Turn.LATE)
def column_into_vector(module: Module) -> Iterator[Diagnostic]:
    """A column or a matrix is assigned to a part of a tensor that is a vector.

    Before PyTorch 0.4 it was enough that both had the same number of elements. Today `(N, 1)` does not go into `(N,)`.

    Before, with `--from-torch 0.3`:

    ```python
    import torch

    path = torch.zeros(5, 8)
    path[0] = torch.rand(8, 1)
    ```

    After:

    ```python
    import torch

    path = torch.zeros(5, 8)
    path[0] = torch.rand(8, 1).reshape(-1)
    ```

    The rule works in code that may be that old, where both ranks are known. Flattening changes nothing for a value
    that fits today.
    """
    for target in module.nodes(ast.Subscript) if may_be_older_than(module, _STRICT_SHAPES) else ():
        value = assigned_value(module, target) if is_target(target) else None
        if not value or isinstance(value, ast.Constant) or _is_row(module, value):
            continue
        given = operand_values(module, value)
        if not given.certainly(Kind.TENSOR, Kind.UNKNOWN) or not _is_vector(module, target):
            continue
        is_wider = any((item.rank or 0) > 1 and not item.single for item in given.each)
        if is_wider and given.certainly(Kind.TENSOR) and not is_guarded(module, value, RANK_TESTS):
            message = f"`{module.brief(value)}` has more dimensions than, and no longer fits, `{module.brief(target)}`."
            yield Diagnostic(value, message, Fix.safe(replace_group(module, value, "{}.reshape(-1)", value)))


def _is_vector(module: Module, part: ast.Subscript) -> bool:
    # A run cannot watch a target, so its pieces are asked for.
    indices = part.slice.elts if isinstance(part.slice, ast.Tuple) else [part.slice]
    whole, *_ = (operand_values(module, piece) for piece in (part.value, *indices))
    return whole.certainly(Kind.TENSOR) and operand_values(module, part).rank == 1


def _is_row(module: Module, value: ast.expr) -> bool:
    """A leading dimension of 1 is dropped today too."""
    operation = as_operation(module, value)
    first = integer(operation.argument(0)) if operation else None
    return operation is not None and (operation.name, first) in (("unsqueeze", 0), ("view", 1), ("reshape", 1))
