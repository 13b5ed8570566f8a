"""The edits of a saved tensor that come before `backward` has read it, and whom they harm."""

import ast
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from gradfix.analysis.age import age_before
from gradfix.analysis.functions import (
    argument_edits,
    builds_graph,
    gradients_for,
    input_aliases,
    is_dirty_input,
    is_state,
    is_tensor_input,
    kept_for_backward,
    makes_buffer,
    output_aliases,
    outputs,
    passed_to,
    reads_saved_tensors,
    tensor_parameters,
)
from gradfix.analysis.gradients import paths_from, runs_untracked
from gradfix.analysis.graph import applications
from gradfix.analysis.memory import (
    Alias,
    Birth,
    Link,
    Mutation,
    aliases,
    comes_after_backward,
    edits_parameter,
    is_returned,
    mutations,
    reads_only_metadata,
    sources,
)
from gradfix.analysis.names import AutogradFunction, Method
from gradfix.analysis.syntax import Site, body_of, last_name, may_follow, walk
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions.overwritten_tensors.overlaps import outlives_its_turn


class Effect(Enum):
    """What an edit of a kept input does. The value completes the words "the edit"."""

    RAISES = "makes `backward` raise"
    CHANGED = "reaches `backward`, as it did not on old PyTorch"
    SILENT = "silently changes the gradient"


class OverwrittenArgument(NamedTuple):
    """What a caller passes and then edits, while `backward` still needs it."""

    parameter: ast.arg
    argument: ast.expr
    edit: Site
    effect: Effect


def overwritten_arguments(function: AutogradFunction, forward: Method) -> Iterator[OverwrittenArgument]:
    for parameter in forward.parameters if function.backward else ():
        found = [alias for alias in input_aliases(function, parameter) if alias.likely]
        is_saved = bool(passed_to(found, "save_for_backward")) and reads_saved_tensors(function)
        if not (is_saved or kept_for_backward(function, found)) or edits_parameter(forward.site, parameter):
            continue
        for application in applications(function):
            call, given = application.site, application.argument_for(parameter)
            later = argument_edits(application, parameter, outlives_its_turn(*call))
            is_trained = bool(later and gradients_for(function, parameter))
            edits = [edit for edit in later if _is_premature(call, edit, is_saved, is_trained)]
            if not (given and edits and builds_graph(application)) or is_dirty_input(function, parameter):
                continue
            may_be_tensor = values_of(call.module, given).certainly(Kind.TENSOR, Kind.UNKNOWN)
            if may_be_tensor and is_tensor_input(function, parameter):
                yield OverwrittenArgument(parameter, given, edits[0].site, _effect(edits[0], is_saved))


def overwritten_intermediates(function: AutogradFunction, forward: Method) -> Iterator[tuple[ast.expr, Mutation]]:
    """What `forward` computes, saves, and then uses as scratch space. A buffer or a result is being completed."""
    module = forward.module
    for call in forward.context_calls("save_for_backward"):
        for saved in call.args if module.parent(module.statement_of(call)) is forward.node else ():
            for source in sources(Alias(module, saved)) if isinstance(saved, ast.Name) else ():
                root = source.route[0]
                edits = [edit for edit in mutations(root) if edit.likely and may_follow(module, call, edit.node)]
                is_computed = source.birth is Birth.FRESH and not makes_buffer(source.route[-1].node)
                if edits and is_computed and not any(map(is_returned, aliases(root))) and reads_saved_tensors(function):
                    yield saved, edits[0]
                    break


def _is_premature(call: Site, edit: Mutation, is_saved: bool, is_trained: bool) -> bool:
    """Whether the edit comes before `backward`. One outside the graph counts only for a saved, trained input."""
    if not edit.likely or comes_after_backward(call, edit.node):
        return False
    if edit.link <= Link.VIEW and not _sets_data(edit) and not runs_untracked(*edit.site):
        return True
    if is_saved and _was_hidden_from_backward(edit):
        return True
    return is_saved and is_trained and not _is_swap(edit) and _precedes_the_pass(call, edit)


def _sets_data(edit: Mutation) -> bool:
    return isinstance(edit.write.node, ast.Assign) and last_name(edit.write.node.targets[0]) == "data"


def _was_hidden_from_backward(edit: Mutation) -> bool:
    """Up to PyTorch 1.1, a saved tensor kept its numbers through `x.data = ...`."""
    return _sets_data(edit) and bool(age_before(edit.alias.module, (1, 2)))


def _is_swap(edit: Mutation) -> bool:
    """Whether other numbers are put in whole, as BinaryConnect does on purpose with its real-valued weights."""
    return _sets_data(edit) or last_name(getattr(edit.write.node, "func", edit.node)) in ("copy_", "set_")


def _precedes_the_pass(call: Site, edit: Mutation) -> bool:
    """Whether the edit is no optimizer step: the backward pass follows in sight, or a layer edits an activation."""
    module, body, paths = call.module, body_of(*call), paths_from(call)
    if any(body_of(*backward) is body for backward in paths.backward_calls):
        return all(
            body_of(*backward) is body and module.span(backward.node) > module.span(edit.node)
            for backward in paths.backward_calls
        )
    is_activation = all(source.birth is not Birth.OUTSIDE for source in sources(edit.alias))
    is_result = any(body_of(*step) is body and is_returned(Alias(*step)) for step in paths.trail)
    return is_activation and is_result and getattr(body, "name", None) == "forward"


def _effect(edit: Mutation, is_saved: bool) -> Effect:
    """Autograd's version counter guards only saved tensors, and sees no edit through `.data` or NumPy."""
    if is_saved and _was_hidden_from_backward(edit):
        return Effect.CHANGED
    is_detached = edit.link is Link.DETACHED and any(last_name(part) == "detach" for part in walk(edit.alias.node))
    is_counted = (edit.link <= Link.VIEW and not _sets_data(edit)) or is_detached
    return Effect.RAISES if is_saved and is_counted else Effect.SILENT


def owner_of(function: AutogradFunction, saved: Site, read: Alias) -> str | None:
    """Which of its tensors the caller shares with this one: "input", "result", or "state" meant for updates."""
    assert function.forward
    for parameter in tensor_parameters(function.forward):
        if any(alias.site == saved and alias.likely for alias in input_aliases(function, parameter)):
            is_tensor = passed_to([Alias(*saved)], "save_for_backward") or is_tensor_input(function, parameter)
            is_buffer = (applications(function) and is_state(function, parameter) and not _is_scratch(read)) or (
                not gradients_for(function, parameter) and _is_only_written(read)
            )
            return "input" if is_tensor and not is_buffer else "state"
    results = [alias for output in outputs(function.forward) for alias in output_aliases(function, output)]
    return "result" if any(result.site == saved and result.link <= Link.DETACHED for result in results) else None


def _is_scratch(read: Alias) -> bool:
    """Whether `backward` returns the saved tensor's own memory as a gradient."""
    return any(map(is_returned, aliases(read)))


def _is_only_written(read: Alias) -> bool:
    """Whether `backward` has no use for what its last edit leaves, which is then meant for whoever else holds it."""
    module, last = read.module, mutations(read)[-1].node
    later = [alias.node for alias in aliases(read) if not alias.slots and not module.contains(last, alias.node)]
    is_statement = isinstance(last, ast.stmt) or isinstance(module.parent(last), ast.Expr)
    return is_statement and not any(
        isinstance(node, ast.Name) and may_follow(module, last, node, node) and not reads_only_metadata(module, node)
        for node in later
    )
