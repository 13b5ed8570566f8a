"""GF211. Changing a tensor's shape or storage through `.data`."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import age_before, age_of, is_guarded, silent_fix
from gradfix.analysis.graph import origins
from gradfix.analysis.syntax import Module, Site, is_name, last_name, same_code, walk
from gradfix.analysis.torch_ops import RESHAPERS, Operation, operation_on, operations
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.rewrite.statements import assignment, replace_statement

_RESHAPERS = sorted(RESHAPERS)
# From this release on, `.data` is a tensor of its own that shares only the storage.
_SEPARATE_DATA = (1, 1)


@rule("GF211", "data-resize", triggers=[f".{name}(" for name in _RESHAPERS])
def data_resize(module: Module) -> Iterator[Diagnostic]:
    """`.data.resize_()` and its kin, which no longer change the tensor.

    Up to PyTorch 1.0, `resize_`, `resize_as_`, `set_`, `squeeze_`, `unsqueeze_`, `t_` and `transpose_` on `x.data`
    changed `x`. Today they change a temporary alias, and `x` silently keeps its old shape. Assigning the alias back
    works whether or not `x` requires a gradient.

    Before, with `--from-torch 0.4`:

    ```python
    import torch

    images = torch.FloatTensor(1)
    images.data.resize_(8, 3).fill_(1)
    ```

    After:

    ```python
    import torch

    images = torch.FloatTensor(1)
    images.data = images.data.resize_(8, 3).fill_(1)
    ```

    The call runs today, so the fix is safe only in clearly old code. Inside a larger expression the call is
    reported, in old code only. A `data` attribute of another object is left alone.
    """
    for operation in operations(module, *_RESHAPERS):
        data = _data_behind(module, operation.operand)
        if not data or not _is_tensor(module, data.value) or is_guarded(module, operation.call):
            continue
        if found := (_diagnose if data is operation.operand else _diagnose_alias)(module, operation, data):
            yield found


def _data_behind(module: Module, operand: ast.expr) -> ast.Attribute | None:
    """`x.data`, written in place or held in a variable of this file."""
    sources = origins(Site(module, operand)) if isinstance(operand, ast.Name) else [Site(module, operand)]
    match sources:
        case [Site(where, ast.Attribute(attr="data") as data)] if where is module:
            return data
    return None


def _diagnose_alias(module: Module, operation: Operation, data: ast.Attribute) -> Diagnostic | None:
    later = [
        mention for mention in module.mentions(last_name(data.value) or "") if mention.lineno > operation.call.lineno
    ]
    is_read_again = any(module.function_of(use) is module.function_of(data) for use in later)
    if not is_read_again or not (age := age_before(module, _SEPARATE_DATA)):
        return None
    owner, alias = module.brief(data.value), module.brief(operation.operand)
    message = f"`{alias}.{operation.name}()` no longer changes `{owner}`; if it should, assign it to `{owner}.data`."
    return Diagnostic(operation.call, message, note=age.note)


def _is_tensor(module: Module, owner: ast.expr) -> bool:
    values = values_of(module, owner).without(Kind.NONE)
    if is_name(owner, "self") or not values.certainly(Kind.TENSOR, Kind.UNKNOWN):
        return False
    return values.seen_as(Kind.TENSOR) or age_of(module) is not None


def _diagnose(module: Module, operation: Operation, data: ast.Attribute) -> Diagnostic | None:
    chain = operation.call
    while (following := operation_on(module, chain)) and following.name.endswith("_") and not following.is_function:
        chain = following.call
    holder, owner = module.parent(chain), module.brief(data.value)
    message = f"`{owner}.data.{operation.name}()` no longer changes `{owner}` itself."
    if isinstance(holder, ast.Expr) and not any(isinstance(part, ast.Call) for part in walk(data)):
        edits = replace_statement(module, holder, assignment(module, data, "{}", chain))
        return Diagnostic(operation.call, message, silent_fix(module, _SEPARATE_DATA, edits))
    is_assigned_back = isinstance(holder, ast.Assign) and any(
        same_code(target, side) for target in holder.targets for side in (data, data.value)
    )
    age = age_before(module, _SEPARATE_DATA)
    is_meant_for_owner = isinstance(holder, ast.Expr) or last_name(chain.func) == "copy_"
    if is_assigned_back or isinstance(data.value, ast.Call) or not (age or is_meant_for_owner):
        return None
    advice = f"If later code relies on that, assign the result to `{owner}.data`."
    return Diagnostic(operation.call, f"{message} {advice}", note=age.note if age else "")
