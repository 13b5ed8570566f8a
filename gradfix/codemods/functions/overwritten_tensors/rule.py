"""GF114."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import (
    Hazard,
    calls_leading_to,
    hazard_of,
    needed_edits,
    saved_tensors,
    single_outputs,
    unmarked_edits,
    written_methods,
)
from gradfix.analysis.memory import Alias, Birth, Mutation, mutations, sources, trail
from gradfix.analysis.names import AutogradFunction, Method
from gradfix.analysis.syntax import Module, Site, always_precedes, body_of, is_name, is_target, keyword, same_code
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions._first_copy import copy_point
from gradfix.codemods.functions.overwritten_tensors.lost_state import (
    overwritten_buffers,
    overwritten_variables,
    replaced_saves,
)
from gradfix.codemods.functions.overwritten_tensors.overwrites import (
    Effect,
    overwritten_arguments,
    overwritten_intermediates,
    owner_of,
)
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import call_method
from gradfix.rewrite.copies import clone_on_arrival
from gradfix.rewrite.statements import insert_before


@rule("GF114", "saved-tensor-overwritten", triggers=("forward", "backward"), turn=Turn.LATE)
def saved_tensor_overwritten(module: Module) -> Iterator[Diagnostic]:
    """A tensor that is kept for `backward` is overwritten.

    PyTorch notices none of these:

    - `forward` saves an input or an intermediate and then edits it, so `backward` reads the new numbers;
    - `backward` edits a saved input or result, and with it the caller's tensor;
    - a caller edits a result that `forward` keeps on `ctx`, so `backward` reads the new numbers.

    The first two may be meant, so the clone that ends them needs `--unsafe-fixes`. For the third, the caller gets a
    clone of the result, which is unsafe if `forward` marks a result as non-differentiable. An edit in `backward` of a
    tensor that only the Function has is repaired if a caller runs `backward` twice, with `retain_graph` or
    `create_graph`.

    A caller that edits a saved input before `backward` makes it raise, and is changed to pass a clone. If the input is
    kept on `ctx`, or edited through `.data` or NumPy, `backward` sees the edit, and that fix needs `--unsafe-fixes`.
    Weights that are swapped with `.data =` or `copy_`, or updated after the backward pass, are left alone. In
    code for PyTorch 1.1 or older, where `backward` did not see `.data =`, the caller passes a clone.

    A global or class attribute that `forward` fills for `backward` is reported if the Function runs twice in one graph.
    So is a second `save_for_backward` that replaces what `backward` unpacks.

    Before, with `--unsafe-fixes`:

    ```python
    from torch.autograd import Function

    class Penalty(Function):
        @staticmethod
        def forward(ctx, weight):
            ctx.save_for_backward(weight)
            return (weight * weight).sum()

        @staticmethod
        def backward(ctx, grad):
            weight, = ctx.saved_tensors
            weight *= 2 * grad
            return weight
    ```

    After:

    ```python
    from torch.autograd import Function

    class Penalty(Function):
        @staticmethod
        def forward(ctx, weight):
            ctx.save_for_backward(weight)
            return (weight * weight).sum()

        @staticmethod
        def backward(ctx, grad):
            weight, = ctx.saved_tensors
            weight = weight.clone()
            weight *= 2 * grad
            return weight
    ```

    An input that is marked dirty is left alone, as is a result that `forward` saves and then completes in place, and a
    buffer without a gradient in which `backward` keeps a statistic.
    """
    for function, forward in written_methods(module, "forward"):
        yield from _in_forward(function, forward)
        yield from _lost_state(function, forward)
        yield from _edited_results(function, forward)
        yield from _edited_arguments(function, forward)
    for function, backward in written_methods(module, "backward"):
        yield from {diagnostic.node: diagnostic for diagnostic in _in_backward(function, backward)}.values()


def _in_forward(function: AutogradFunction, forward: Method) -> Iterator[Diagnostic]:
    module = forward.module
    for found in unmarked_edits(function, forward):
        if found.saved_at:
            name, edit = found.parameter.arg, found.edits[0].node
            anchor, saving = module.statement_of(edit), module.statement_of(found.saved_at)
            is_simple = all(
                is_name(mutation.alias.node, name) for mutation in found.edits
            ) and anchor in module.block_of(saving)
            can_copy = is_simple and always_precedes(module, saving, edit)
            yield Diagnostic(
                edit,
                f"`{module.brief(edit)}` overwrites the input `{name}` after it is saved, so `backward` silently reads "
                "the new numbers; edit a clone, or save a clone and call `mark_dirty`.",
                Fix.unsafe(insert_before(module, anchor, f"{name} = {name}.clone()")) if can_copy else MANUAL,
            )
    for saved, overwrite in overwritten_intermediates(function, forward):
        yield Diagnostic(
            overwrite.node,
            f"`{module.brief(overwrite.node)}` overwrites `{module.brief(saved)}` after it is saved, so `backward` "
            "reads the new numbers; save a clone, or save it after the edit if that is meant.",
            Fix.unsafe(call_method(module, saved, "clone")),
        )


def _lost_state(function: AutogradFunction, forward: Method) -> Iterator[Diagnostic]:
    module = forward.module
    for call in replaced_saves(function, forward):
        yield Diagnostic(call, "This replaces what the earlier `save_for_backward` saved; save all in one call.")
    for store in overwritten_variables(function, forward):
        yield Diagnostic(
            store,
            f"All calls share `{module.brief(store)}`, so `backward` silently reads that of the latest; "
            "keep it on the context.",
        )
    for buffer, refill in dict(overwritten_buffers(function, forward)).items():
        yield Diagnostic(
            refill.node,
            f"`{module.brief(refill.node)}` overwrites `{module.brief(buffer)}`, which all calls share, while "
            "`backward` of an earlier call still needs it; keep a clone.",
        )


def _edited_results(function: AutogradFunction, forward: Method) -> Iterator[Diagnostic]:
    for output in single_outputs(forward):
        edits = needed_edits(function, output) if hazard_of(function, output) is Hazard.KEPT else []
        first_by_entry = {later.entry: later for later in reversed(edits)}
        for entry, edit in first_by_entry.items():
            copy = clone_on_arrival(*entry.site) if entry else []
            # An edit of a mask or an index may be how the caller steers `backward`.
            make = Fix.unsafe if forward.context_calls("mark_non_differentiable") else Fix.safe
            yield Diagnostic(
                edit.site.node if edit.site.module is forward.module else output.node,
                f"`{function.name}` keeps its result for `backward`, and the in-place edit at {edit.site.where} "
                "silently changes the gradient; the edit needs a clone.",
                make(copy) if copy else MANUAL,
            )


def _edited_arguments(function: AutogradFunction, forward: Method) -> Iterator[Diagnostic]:
    for found in overwritten_arguments(function, forward):
        module, edit = found.edit
        yield Diagnostic(
            edit if module is forward.module else found.parameter,
            f"`{function.name}` keeps `{found.parameter.arg}` for `backward`, and the in-place edit at "
            f"{found.edit.where} {found.effect.value}; pass a clone.",
            (Fix.unsafe if found.effect is Effect.SILENT else Fix.safe)(call_method(module, found.argument, "clone")),
        )


def _in_backward(function: AutogradFunction, backward: Method) -> Iterator[Diagnostic]:
    module = backward.module
    for saved, reads in saved_tensors(function, backward) if function.forward else ():
        for read in reads:
            edits = [edit for edit in mutations(read) if edit.likely]
            if not edits:
                continue
            owner, copy = owner_of(function, saved, read), _clone(read, edits)
            problem = f"`{module.brief(edits[0].node)}` overwrites the saved `{saved.module.brief(saved.node)}`"
            if owner in ("input", "result"):
                message = f"{problem}, and with it the {owner} that the caller holds; edit a clone."
                yield Diagnostic(edits[0].node, message, Fix.unsafe(copy) if copy else MANUAL)
            elif not owner and _is_scratch_tensor(saved) and _runs_twice(function):
                message = f"{problem}, which a second backward pass needs; edit a clone."
                yield Diagnostic(edits[0].node, message, Fix.safe(copy) if copy else MANUAL)


def _is_scratch_tensor(saved: Site) -> bool:
    """Whether it is a tensor that `forward` computed for this call, and not a counter or a lasting buffer."""
    module, node = saved
    value = getattr(module.statement_of(node), "value", node) if is_target(node) else node
    is_tensor = not is_target(node) or values_of(module, value).seen_as(Kind.TENSOR)
    born = {source.birth for source in sources(Alias(module, value))}
    return is_tensor and born == {Birth.FRESH}


def _runs_twice(function: AutogradFunction) -> bool:
    """Whether a file that uses the Function, directly or not, keeps the graph for a second backward pass."""
    modules = {site.module for site in calls_leading_to(function)}
    passes = [call for module in modules for call in module.calls("backward", "grad")]
    return any(keyword(call, "retain_graph") or keyword(call, "create_graph") for call in passes)


def _clone(read: Alias, edits: list[Mutation]) -> list[Edit]:
    """Rebind the variable that `backward` unpacks the tensor to, or clone it in the only expression that edits it."""
    module = read.module
    firsts = {next((alias for alias in trail(read, edit.alias) if not alias.slots), None) for edit in edits}
    first = firsts.pop()
    if firsts or not first:
        return []
    if isinstance(first.node, ast.Name):
        variable = Alias(module, first.node)
        if not is_target(first.node) or not (own := list(mutations(variable))):
            return []
        statement = module.statement_of(first.node)
        is_plain = isinstance(statement, ast.Assign) and module.contains(statement.targets[0], first.node)
        if not is_plain or module.parent(statement) is not body_of(module, statement):
            return clone_on_arrival(module, first.node)
        return insert_before(module, copy_point(variable, own), f"{first.node.id} = {first.node.id}.clone()")
    if not isinstance(first.node, ast.Attribute | ast.Subscript) or is_target(first.node):
        return []
    same = [entry for entry in module.nodes(type(first.node)) if body_of(module, entry) is body_of(*first.site)]
    is_only_use = sum(same_code(entry, first.node) for entry in same) == 1
    return call_method(module, first.node, "clone") if is_only_use else []
