"""GF253. Binary cross entropy on tensors of different rank."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import age_before, failure_fix
from gradfix.analysis.graph import comes_from, destinations, making_calls, origins
from gradfix.analysis.names import external_calls
from gradfix.analysis.syntax import Module, Site, argument, called_name, mentions_like, same_code
from gradfix.analysis.torch_ops import as_operation
from gradfix.analysis.values import is_reconfigured, values_of
from gradfix.analysis.volatile import wrappers
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace

_SAME_SHAPES = (1, 7)
_MAY_FLATTEN = ("reshape", "view", "flatten", "squeeze")
_REFILLING = ("resize_", "fill_", "zero_", "detach", "cuda")


@rule("GF253", "bce-target-shape", triggers=("BCELoss", "binary_cross_entropy", "MarginRanking", "margin_ranking"))
def bce_target_shape(module: Module) -> Iterator[Diagnostic]:
    """Binary cross entropy gets an input and a target of different rank.

    Old releases asked only for the same number of elements, so an `(N, 1)` output went with `N` labels. Today that
    raises. The rule fires where the source shows both ranks, and in old code where the target is a vector. A target
    that is refilled with `resize_(size)` may be one, so both sides are flattened; outside old code that is unsafe.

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
        output, target = argument(call, 0, "input"), argument(call, 1, "target")
        if output and target and (found := _diagnose(module, call, output, target)):
            yield found


def _diagnose(module: Module, call: ast.Call, output: ast.expr, target: ast.expr) -> Diagnostic | None:
    output_rank, target_rank = values_of(module, output).rank, values_of(module, target).rank
    # Unreduced losses had the input's shape.
    is_reduced = values_of(module, call).rank == 0
    if output_rank is not None and target_rank is not None:
        if (output_rank == 1) == (target_rank == 1):
            return None
        edits = _flattening(module, target if output_rank == 1 else output)
        is_same = is_reduced or output_rank == 1
        fix = failure_fix(Site(module, call), edits, ranks=(output, target)) if is_same else Fix.unsafe(edits)
        message = f"`{module.brief(call)}` compares tensors of different shapes, which raises today."
        return Diagnostic(call, message, fix)
    # In old code a side of unknown rank is flattened, which changes nothing if the shapes agree.
    is_flat = output_rank == 1 if output_rank is not None else called_name(output) in _MAY_FLATTEN
    is_old = age_before(module, _SAME_SHAPES) is not None
    if is_flat or not is_reduced or not (is_old or output_rank):
        return None
    if target_rank == 1:
        message = f"`{module.brief(call)}` raises today unless `{module.brief(output)}` is a vector too."
        return Diagnostic(call, message, Fix.safe(_flattening(module, output)))
    if target_rank is None and _is_resized_to_one_size(Site(module, target), output):
        message = f"`{module.brief(call)}` raises today unless its input and its target have the same shape."
        edits = [*_flattening(module, output), *_flattening(module, target)]
        make = Fix.safe if is_old and not _is_weighted(module, call) else Fix.unsafe
        return Diagnostic(call, message, make(edits))
    return None


def _flattening(module: Module, side: ast.expr) -> list[Edit]:
    return replace(module, side, "{}.reshape(-1)", side)


def _is_weighted(module: Module, call: ast.Call) -> bool:
    return bool(argument(call, 2, "weight")) or any(
        argument(maker, 0, "weight") or is_reconfigured(Site(home, maker), "weight")
        for home, maker in making_calls(Site(module, call.func))
    )


def _is_resized_to_one_size(target: Site, output: ast.expr) -> bool:
    """As in `label.resize_(size).fill_(1)`, where `size` is most often a count, but may be a whole shape."""

    def unwrapped(module: Module, node: ast.AST) -> ast.AST | None:
        if wrapper := wrappers(module).get(node):
            return wrapper.data
        return operation.operand if (operation := as_operation(module, node)) and operation.name in _REFILLING else None

    reads = [(module, node) for module, node, _ in comes_from(target, unwrapped).steps if isinstance(node, ast.expr)]
    tensors = [Site(module, mention) for module, node in reads for mention in mentions_like(module, node)]
    tensors += [Site(module, module.parent(node)) for module, node in tensors if module.attribute_of(node) == "data"]
    resizes = [(module, call) for module, node in tensors if (call := module.method_call(node, "resize_"))]
    sizes = [size for module, call in resizes if len(call.args) == 1 for size in origins(Site(module, call.args[0]))]
    return any(not _is_shape_of(size.node, output) for size in sizes)


def _is_shape_of(size: ast.AST, tensor: ast.expr) -> bool:
    match size:
        case ast.Call(ast.Attribute(owner, "size"), []) | ast.Attribute(owner, "shape"):
            return same_code(owner, tensor)
    return False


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
