"""The results of a Function that must not be edited in place, and the callers that do edit them."""

import ast
from enum import Enum

from gradfix.analysis.functions.boundary import (
    Output,
    gradients_for,
    is_dirty_input,
    is_view,
    kept_for_backward,
    output_alias,
    output_aliases,
    passed_to,
    returned_inputs,
)
from gradfix.analysis.functions.contexts import with_subclasses
from gradfix.analysis.gradients import any_tracked, may_be_differentiated, runs_untracked
from gradfix.analysis.graph import Invocation, applications, callees, destinations
from gradfix.analysis.memory import (
    Alias,
    Birth,
    LaterEdit,
    Link,
    Mutation,
    Update,
    aliases,
    is_observed,
    is_returned,
    later_edits,
    later_mentions,
    may_update_tensor,
    mutations,
    opaque_arguments,
    sources,
    updates,
    with_handed_on,
)
from gradfix.analysis.names import AutogradFunction, Method, apply_references
from gradfix.analysis.syntax import (
    Module,
    Site,
    body_of,
    called_name,
    calls_at,
    may_follow,
    passed_values,
    per_round,
    same_code,
)
from gradfix.analysis.values import Kind, values_of


class Hazard(Enum):
    """Why a result must not be edited. The value completes the words "a result that"."""

    VIEW = "is a view"
    SAVED = "is saved for `backward`"
    KEPT = "is kept for `backward`"


def hazard_of(function: AutogradFunction, output: Output) -> Hazard | None:
    assert function.forward
    inputs = returned_inputs(function.forward, output)
    is_dirty = any(is_dirty_input(function, parameter, output.node) for parameter in inputs)
    found = output_aliases(function, output, with_inputs=is_dirty)
    births = {source.birth for source in sources(output_alias(function.forward, output))}
    if births != {Birth.PARAMETER} or is_dirty:
        if passed_to(found, "save_for_backward") and reads_saved_tensors(function):
            return Hazard.SAVED
        if kept_for_backward(function, found):
            return Hazard.KEPT
    if is_dirty or passed_to(output_aliases(function, output), "mark_non_differentiable"):
        return None
    return Hazard.VIEW if is_view(function.forward, output) else None


def reads_saved_tensors(function: AutogradFunction) -> bool:
    methods = [relative.backward for relative in with_subclasses(function)]
    return any(method and method.module.attributes("saved_tensors", "saved_variables") for method in methods)


def builds_graph(application: Invocation, edit: LaterEdit | None = None) -> bool:
    """Whether nothing shows that the call runs without gradients, on the way to the edit if one is given."""
    if edit and edit.is_untracked:
        return False
    calls = [application.site]
    only_wraps = all(isinstance(given, ast.Name | ast.Constant) for given in application.call.args)
    if edit and only_wraps and _calls_plain_function(*edit.arrival):
        calls.append(edit.arrival)
    return not any(runs_untracked(*call) or _has_untracked_arguments(*call) for call in calls)


def _calls_plain_function(module: Module, call: ast.AST) -> bool:
    """Unlike a layer, it has no parameters of its own that could need a gradient."""
    return isinstance(call, ast.Call) and all(callee.implicit == 0 for callee in callees(module, call))


def _has_untracked_arguments(module: Module, call: ast.AST) -> bool:
    assert isinstance(call, ast.Call)
    given = [Site(module, passed) for passed in passed_values(call)]
    return bool(given) and any_tracked(given) is False


def argument_edits(application: Invocation, parameter: ast.arg, next_turn: bool = False) -> list[Mutation]:
    """The caller's later edits, in the same function, of what it passes; optionally in a loop's `next_turn` too."""
    module, call, given = application.module, application.call, application.argument_for(parameter)
    roots = list(dict.fromkeys(source.route[0] for source in sources(Alias(module, given)))) if given else []
    attributes = [root.node for root in roots if isinstance(root.node, ast.Attribute)]
    roots += [Alias(module, again) for attribute in attributes for again in later_mentions(module, attribute)]
    return [
        edit
        for root in roots
        for edit in mutations(root)
        if body_of(module, edit.node) is body_of(module, call)
        and may_follow(module, call, edit.node, root.node if next_turn and same_code(edit.alias.node, given) else call)
        and not _is_of_result(edit, call)
    ]


def _is_of_result(edit: Mutation, call: ast.Call) -> bool:
    return any(alias.node is edit.alias.node for alias in aliases(Alias(edit.alias.module, call)))


def result_edits(application: Invocation, output: Output) -> tuple[LaterEdit, ...]:
    return later_edits(Alias(application.module, application.call, slots=output.slots))


def harmful_edits(function: AutogradFunction, output: Output) -> list[LaterEdit]:
    """The callers' edits of a result that come while its graph is still needed."""
    calls = dict.fromkeys([*applications(function), *_handed_applications(function)])
    edits = [(call, edit) for call in calls for edit in result_edits(call, output) if not edit.is_after_backward]
    return [edit for call, edit in edits if builds_graph(call, edit) and not expects_error(*edit.site)]


def expects_error(module: Module, node: ast.AST) -> bool:
    """Whether a test wants this place to raise."""
    managers = [item.context_expr for above in module.ancestors(node) for item in getattr(above, "items", ())]
    return any("raises" in called_name(manager).lower() for manager in managers)


def needed_edits(function: AutogradFunction, output: Output) -> list[LaterEdit]:
    """Those of them that a backward pass may follow. Without one, nothing reads what was saved."""
    return [edit for edit in harmful_edits(function, output) if may_be_differentiated(edit.arrival)]


def _handed_applications(function: AutogradFunction) -> list[Invocation]:
    """The `layer(x)` in a function that is given `F.apply` as `layer`."""
    assert function.forward
    places = [place for use in apply_references(function.cls) for place in destinations(use)]
    calls = calls_at([site for site in with_handed_on(places) if site not in places])
    return [Invocation(module, call, function.forward.site, 1, function) for module, call in calls]


def view_updates(function: AutogradFunction, forward: Method, output: Output) -> list[tuple[Module, Update]]:
    """The updates of a view on its way out of `forward` that nothing else needs to see."""
    found = sources(output_alias(forward, output))
    roots = dict.fromkeys(root for source in found if source.birth is not Birth.PARAMETER for root in source.route)
    bodies = dict.fromkeys(Site(root.module, body_of(*root.site)) for root in roots)
    return [
        (module, update)
        for module, body in bodies
        for update in updates(module).values()
        if module.contains(body, update.statement)
        and _is_returned_view(module, update, output if body is forward.node else None)
        and may_update_tensor(module, update)
        and not is_observed(module, update.variable, update.node, update.variable.id)
        and not _may_update_an_argument(function, Alias(module, update.variable))
    ]


def _may_update_an_argument(function: AutogradFunction, updated: Alias) -> bool:
    """Whether the tensor may be a buffer that went into an unreadable call, and that something else looks at."""
    return any(
        values_of(*given).seen_as(Kind.TENSOR, Kind.ARRAY, Kind.UNKNOWN)
        and not _is_only_read(function, given)
        and is_observed(*given, source.route[-1].node)
        for source in sources(updated)
        for given in opaque_arguments(source)
    )


def _is_only_read(function: AutogradFunction, value: Site) -> bool:
    """Whether it is an input with a gradient and no `mark_dirty`, which `forward` has no right to update."""
    return all(
        isinstance(root := source.route[-1].node, ast.arg)
        and root in function.inputs
        and (not function.backward or gradients_for(function, root))
        and not is_dirty_input(function, root)
        for source in sources(Alias(*value))
    )


def _is_returned_view(module: Module, update: Update, output: Output | None) -> bool:
    found = sources(Alias(module, update.variable))
    if any(source.birth is Birth.PARAMETER for source in found):
        return False
    unread = [source for source in found if source.birth is Birth.UNKNOWN_CALL and source.link <= Link.CONVERTED]
    may_be_view = bool(unread) or any(source.is_view for source in found)
    return may_be_view and any(_is_given_back(source.route[0], output) for source in found)


@per_round(on_cycle=False)
def _is_given_back(root: Alias, output: Output | None) -> bool:
    views = (alias for alias in aliases(root) if alias.link <= Link.VIEW)
    return any(alias.node is output.node if output else is_returned(alias) for alias in views)
