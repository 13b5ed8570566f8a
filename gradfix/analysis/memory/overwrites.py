"""The edits that a Function makes to tensors that are not its own."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from gradfix.analysis.autograd.applications import applications
from gradfix.analysis.containers import position_in
from gradfix.analysis.functions import AutogradFunction, Method
from gradfix.analysis.memory.aliases import Alias, aliases, is_returned, is_target
from gradfix.analysis.memory.boundary import (
    gradients_for,
    input_aliases,
    is_dirty_input,
    is_left_to_forward,
    is_state,
    is_tensor_input,
    kept_for_backward,
    makes_buffer,
    output_aliases,
    outputs,
    passed_to,
    tensor_parameters,
)
from gradfix.analysis.memory.downstream import comes_after_backward
from gradfix.analysis.memory.hazards import argument_edits, builds_graph, reads_saved_tensors
from gradfix.analysis.memory.mutations import Mutation, edits_parameter, mutations, parameter_alias
from gradfix.analysis.memory.observers import is_kept
from gradfix.analysis.memory.provenance import Birth, sources
from gradfix.analysis.memory.tracking import runs_untracked
from gradfix.analysis.memory.views import Link
from gradfix.analysis.module import Module, Site
from gradfix.analysis.paths import Loop, may_follow
from gradfix.analysis.values import Kind, values_of


class InputEdits(NamedTuple):
    """The edits of one input. `saved_at` is where `forward` saves it before one of them."""

    parameter: ast.arg
    input: Alias
    edits: list[Mutation]
    saved_at: ast.AST | None

    @property
    def is_certain(self) -> bool:
        """Whether the input is always a tensor, so that it can be cloned."""
        return not values_of(*self.input.site).without(Kind.TENSOR, Kind.UNKNOWN).each


def unmarked_edits(function: AutogradFunction, forward: Method) -> Iterator[InputEdits]:
    """The inputs in the graph that `forward` edits and does not mark dirty."""
    module = forward.module
    for parameter in tensor_parameters(forward) if function.backward else ():
        start = parameter_alias(module, parameter)
        edits = [each for each in mutations(start) if each.likely and _edits_tensor(each)]
        if not edits or is_dirty_input(function, parameter) or not is_tensor_input(function, parameter):
            continue
        local = [each for each in aliases(start) if each.likely]
        saves = [each.node for each in (*passed_to(local, "save_for_backward"), *kept_for_backward(function, local))]
        early = [save for save in saves if any(may_follow(module, save, each.node) for each in edits)]
        is_harmless = not gradients_for(function, parameter) and is_left_to_forward(function, parameter)
        if early or not (is_harmless or is_state(function, parameter)):
            yield InputEdits(parameter, start, edits, early[0] if early else None)


def _edits_tensor(edit: Mutation) -> bool:
    values = values_of(*edit.alias.site)
    return bool(edit.alias.slots) or values.seen_as(Kind.TENSOR, Kind.ARRAY, Kind.UNKNOWN)


class OverwrittenArgument(NamedTuple):
    """What a caller passes and then edits, while `backward` still needs it. Autograd `raises` if it was saved."""

    parameter: ast.arg
    argument: ast.expr
    edit: Site
    raises: bool


def overwritten_arguments(function: AutogradFunction, forward: Method) -> Iterator[OverwrittenArgument]:
    for parameter in forward.parameters if function.backward else ():
        found = [each for each in input_aliases(function, parameter) if each.likely]
        is_saved = bool(passed_to(found, "save_for_backward")) and reads_saved_tensors(function)
        if not (is_saved or kept_for_backward(function, found)) or edits_parameter(forward.site, parameter):
            continue
        for application in applications(function):
            call, given = Site(application.module, application.call), application.argument_for(parameter)
            later = argument_edits(application, parameter, _outlives_its_turn(*call))
            edits = [each for each in later if _is_premature(call, each)]
            if not (given and edits and builds_graph(application)) or is_dirty_input(function, parameter):
                continue
            if values_of(call.module, given).certainly(Kind.TENSOR, Kind.UNKNOWN) and is_tensor_input(
                function, parameter
            ):
                yield OverwrittenArgument(parameter, given, edits[0].site, is_saved)


def _outlives_its_turn(module: Module, call: ast.AST) -> bool:
    """Whether the call is in a loop that builds up one graph: its result is carried on, and no pass is run inside."""
    loop = next((each for each in module.ancestors(call) if isinstance(each, Loop)), None)
    if not loop or any(module.contains(loop, each) for each in module.calls("backward", "grad", "step", "item")):
        return False
    statement = module.statement_of(call)
    carried = [each.id for each in getattr(statement, "targets", ()) if isinstance(each, ast.Name)]
    is_fed_back = any(module.contains(statement, each) and not is_target(each) for each in module.names(*carried))
    return is_fed_back or any(
        is_kept(each) or isinstance(module.statement_of(each.node), ast.AugAssign)
        for each in aliases(Alias(module, call))
    )


def overwritten_intermediates(function: AutogradFunction, forward: Method) -> Iterator[tuple[ast.expr, Mutation]]:
    """What `forward` computes, saves, and then uses as scratch space. A buffer or a result is being completed."""
    module = forward.module
    for call in forward.context_calls("save_for_backward"):
        for saved in call.args if module.parent(module.statement_of(call)) is forward.node else ():
            for source in sources(Alias(module, saved)) if isinstance(saved, ast.Name) else ():
                root = source.route[0]
                edits = [each for each in mutations(root) if each.likely and may_follow(module, call, each.node)]
                is_computed = source.birth is Birth.FRESH and not makes_buffer(source.route[-1].node)
                if edits and is_computed and not any(map(is_returned, aliases(root))) and reads_saved_tensors(function):
                    yield saved, edits[0]
                    break


def _is_premature(call: Site, edit: Mutation) -> bool:
    """Whether the edit is no optimizer step, and comes before `backward`."""
    is_step = edit.link > Link.VIEW or runs_untracked(*edit.site)
    return edit.likely and not is_step and not comes_after_backward(call, edit.node)


class SavedTensor(NamedTuple):
    """A tensor that `forward` leaves for `backward`: where it is put, and where `backward` reads it."""

    saved: Site
    reads: list[Alias]


def saved_tensors(function: AutogradFunction, backward: Method) -> Iterator[SavedTensor]:
    module = backward.module
    for method in filter(None, (function.forward, function.setup_context)):
        for call in method.context_calls("save_for_backward"):
            for value in call.args:
                slots = (None if isinstance(value, ast.Starred) else position_in(call.args, value),)
                reads = backward.context_attributes("saved_tensors", "saved_variables")
                saved = value.value if isinstance(value, ast.Starred) else value
                yield SavedTensor(Site(method.module, saved), [Alias(module, each, slots=slots) for each in reads])
        for store in method.context_attributes():
            if isinstance(store.ctx, ast.Store) and (reads := backward.context_attributes(store.attr)):
                own = [x for x in reads if isinstance(x.ctx, ast.Load) or isinstance(module.parent(x), ast.AugAssign)]
                yield SavedTensor(Site(method.module, store), [Alias(module, each) for each in own])


def owner_of(function: AutogradFunction, saved: Site, read: Alias) -> str | None:
    """Which of its tensors the caller shares with this one: "input", "result", or "state" meant for updates."""
    assert function.forward
    for parameter in tensor_parameters(function.forward):
        if any(each.site == saved and each.likely for each in input_aliases(function, parameter)):
            is_tensor = not is_target(saved.node) or is_tensor_input(function, parameter)
            is_buffer = applications(function) and is_state(function, parameter) and not _is_scratch(read)
            return "input" if is_tensor and not is_buffer else "state"
    results = [each for output in outputs(function.forward) for each in output_aliases(function, output)]
    return "result" if any(each.site == saved and each.link <= Link.DETACHED for each in results) else None


def _is_scratch(read: Alias) -> bool:
    """Whether `backward` returns the saved tensor's own memory as a gradient."""
    return any(map(is_returned, aliases(read)))
