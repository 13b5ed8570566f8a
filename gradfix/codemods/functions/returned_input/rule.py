"""GF102."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import requires_at_least
from gradfix.analysis.functions import (
    Hazard,
    Output,
    argument_edits,
    builds_graph,
    gradients_for,
    harmful_edits,
    hazard_of,
    outputs,
    result_edits,
    returned_inputs,
    view_updates,
    written_methods,
)
from gradfix.analysis.gradients import runs_untracked
from gradfix.analysis.graph import Invocation, applications, arguments_for
from gradfix.analysis.memory import Alias, LaterEdit, Link, aliases, is_observed, mutations, parameter_alias
from gradfix.analysis.names import AutogradFunction, Method, subclasses
from gradfix.analysis.syntax import Module, Site, contradict, default_of, facts_at, may_follow, tensor_facts, uses_after
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions.returned_input.passed_values import gets_any_value, is_filled_later, must_share_memory
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import call_method, replace
from gradfix.rewrite.copies import clone_each, clone_if_tensor, clone_on_arrival


@rule("GF102", "returned-input", triggers=("forward",))
def returned_input(module: Module) -> Iterator[Diagnostic]:
    """`forward` returns one of its inputs, or a view that a caller edits in place.

    Autograd treats a returned input as a view. Once the result or the input is edited in place, by `+=` or by an
    `inplace=True` layer, today's PyTorch raises, and older ones skipped `backward` without a word.

    An input that is returned as it is gets a `clone()` as a precaution. Any other view, such as `x.view_as(x)` or
    `x.contiguous()`, gets one only when an in-place edit is in sight.

    Before:

    ```python
    from torch.autograd import Function

    class Reverse(Function):
        @staticmethod
        def forward(ctx, x):
            return x

        @staticmethod
        def backward(ctx, grad):
            return -grad
    ```

    After:

    ```python
    from torch.autograd import Function

    class Reverse(Function):
        @staticmethod
        def forward(ctx, x):
            return x.clone()

        @staticmethod
        def backward(ctx, grad):
            return -grad
    ```

    The fix costs one copy of the tensor in each call. To opt out, pass `--ignore GF102`, or return `x.view_as(x)`.

    An input is left alone if it is marked dirty, may be no tensor, or gets no gradient. So is one that a caller without
    gradients writes to through the result, and one whose storage may be filled after `forward` has returned it. There
    is no precaution if every call clones the result, or if a caller could tell the copy: by `data_ptr` or `as_strided`,
    or by reading a returned weight after a training step or `load_state_dict`. In a project that requires PyTorch 2
    there is none either, unless `--select` names this rule.
    """
    for function, forward in written_methods(module, "forward"):
        for output in outputs(forward):
            if diagnostic := _check(function, forward, output):
                yield diagnostic


def _check(function: AutogradFunction, forward: Method, output: Output) -> Diagnostic | None:
    module, inputs = forward.module, returned_inputs(forward, output)
    if any(_is_edited_before(forward, other, output) for other in inputs):
        return None
    # A second derivative needs a saved result to be the very tensor returned, so there the caller gets the clone.
    if hazard_of(function, output) is not Hazard.VIEW:
        return None
    is_precaution = any(_is_plain_input(function, forward, parameter, alias) for parameter, alias in inputs.items())
    if not is_precaution and view_updates(function, forward, output):
        return None  # GF103 makes a new tensor there, which may be enough
    edit = _first_edit(function, output, list(inputs))
    if not edit and not (is_precaution and _wants_precautions(module) and not _is_cloned_by_all(function)):
        return None
    is_shared = any(is_filled_later(function, parameter) for parameter in inputs)
    is_shared = is_shared or (bool(inputs) and must_share_memory(function, output, list(inputs)))
    if is_shared and not edit:
        return None
    what = "its input" if is_precaution else "the view"
    returns = f"`{function.name}.forward` returns {what} `{module.brief(output.node)}`"
    message = (
        f"{returns}, so the in-place edit at {edit.where} raises."
        if edit
        else f"{returns}. No in-place edit of it is in sight; a clone is a precaution against one."
    )
    relying = [call for call in applications(function) if any(_writes_through(call, output, name) for name in inputs)]
    if not relying:
        copy = _clone(function, forward, output, list(inputs))
        return Diagnostic(output.node, message, Fix.unsafe(copy) if is_shared else Fix.safe(copy))
    fix = _clones_for_callers(function, output, relying)
    return Diagnostic(output.node, message, fix) if fix else None


def _clones_for_callers(function: AutogradFunction, output: Output, relying: list[Invocation]) -> Fix | None:
    """Copies for the callers that raise. A wrapper that also serves one that writes through the result gets none."""
    writes = [edit for call in relying for edit in result_edits(call, output) if _reaches_input(call, edit)]
    places, is_safe = [], True
    for edit in harmful_edits(function, output):
        if edit.link <= Link.VIEW and edit.entry:
            arrivals = {other.arrival for other in writes if other.entry == edit.entry}
            is_shared = bool(arrivals) and edit.arrival not in arrivals
            is_movable = is_shared and values_of(*edit.arrival).certainly(Kind.TENSOR)
            places.append(edit.arrival if is_movable else edit.entry.site)
            is_safe &= is_movable or not is_shared
    copies = [edit for place in dict.fromkeys(places) for edit in clone_on_arrival(*place)]
    return (Fix.safe if is_safe else Fix.unsafe)(copies) if copies else None


def _reaches_input(application: Invocation, edit: LaterEdit) -> bool:
    """Whether an edit of the result runs today, and so changes the input too."""
    return edit.link > Link.VIEW or not builds_graph(application, edit)


def _wants_precautions(module: Module) -> bool:
    """Code for PyTorch 2 would have met the error, so a copy there only costs."""
    is_named = not {"GF102", "returned-input"}.isdisjoint(module.project.settings.select)
    return is_named or not requires_at_least(module, "torch", (2, 0))


def _is_cloned_by_all(function: AutogradFunction) -> bool:
    """Whether each call makes the copy itself."""
    calls = applications(function)
    return bool(calls) and all(call.module.method_call(call.call, "clone") for call in calls)


def _is_edited_before(forward: Method, parameter: ast.arg, output: Output) -> bool:
    """An input that `forward` edits is a matter for GF112."""
    module = forward.module
    edits = [edit.node for edit in mutations(parameter_alias(module, parameter))]
    return any(module.contains(output.node, edit) or may_follow(module, edit, output.node) for edit in edits)


def _is_plain_input(function: AutogradFunction, forward: Method, parameter: ast.arg, alias: Alias) -> bool:
    if alias.link is not Link.SAME or alias.slots or isinstance(alias.node, ast.Call):
        return False
    # Like `contiguous()`, a conversion that has nothing to do is expected to give back the very same tensor.
    layout_tests = (f"{parameter.arg}.is_contiguous(", f"{parameter.arg}.layout ==")
    if any(test.startswith(layout_tests) and outcome for test, outcome in facts_at(*alias.site)):
        return False
    has_gradient = bool(gradients_for(function, parameter)) or bool(not function.backward and subclasses(function.cls))
    return has_gradient and _is_tensor(function, forward, parameter, alias.node)


def _is_tensor(function: AutogradFunction, forward: Method, parameter: ast.arg, returned: ast.AST) -> bool:
    """Whether an input is sure to have `clone` where it is returned."""
    module = forward.module
    values = values_of(module, parameter).without(Kind.TENSOR, Kind.UNKNOWN)
    is_tested = any(
        contradict(facts_at(module, statement), tensor_facts(parameter.arg)) for statement in forward.returns
    )
    is_tested |= any(_is_type_test(module, use) for use in uses_after(module, parameter))
    is_bias = any(getattr(site.node, "attr", None) == "bias" for site in arguments_for(Site(module, parameter)))
    if (
        values.each
        or is_tested
        or is_bias
        or default_of(forward.node, parameter)
        or gets_any_value(function, parameter)
    ):
        proofs = facts_at(module, returned) & tensor_facts(parameter.arg)
        return any(outcome or not values.without(Kind.NONE).each for _, outcome in proofs)
    if forward.parameters[:1] == (parameter,) or values_of(module, parameter).seen_as(Kind.TENSOR):
        return True
    gradients = gradients_for(function, parameter)
    return len(outputs(forward)) == 1 or any(
        isinstance(gradient, ast.BinOp | ast.UnaryOp | ast.Call) for gradient in gradients
    )


def _is_type_test(module: Module, use: ast.Name) -> bool:
    match module.parent(use):
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]) | ast.Call(ast.Attribute(_, "is_tensor")):
            return True
        case ast.Call(ast.Name("isinstance")):
            return not isinstance(module.statement_of(use), ast.Assert)
    return False


def _first_edit(function: AutogradFunction, output: Output, inputs: list[ast.arg]) -> Site | None:
    """An in-place edit, with gradients on, of the result or of the input that it is a view of."""
    found = [edit.site for edit in harmful_edits(function, output) if edit.link <= Link.VIEW]
    for application in applications(function) if inputs and not found else ():
        edits = [
            edit for parameter in inputs for edit in argument_edits(application, parameter) if edit.link <= Link.VIEW
        ]
        found += [edit.site for edit in edits if builds_graph(application) and not runs_untracked(*edit.site)]
    return found[0] if found else None


def _writes_through(application: Invocation, output: Output, parameter: ast.arg) -> bool:
    """Whether a caller that works today relies on the result and the input being one tensor."""
    module, call, given = application.module, application.call, application.argument_for(parameter)
    result, argument = result_edits(application, output), argument_edits(application, parameter)
    if result and given and not is_observed(module, given, call):
        result = ()
    argument = [edit for edit in argument if _is_read_after(application, edit.node)]
    if given and (result or argument) and (dtype := values_of(module, given).dtype) and not dtype.is_floating:
        return True
    return any(_reaches_input(application, edit) for edit in result) or any(
        edit.link > Link.VIEW or not builds_graph(application) or runs_untracked(*edit.site) for edit in argument
    )


def _is_read_after(application: Invocation, edit: ast.AST) -> bool:
    module = application.module
    return any(
        may_follow(module, edit, alias.node, application.call) for alias in aliases(Alias(module, application.call))
    )


def _clone(function: AutogradFunction, forward: Method, output: Output, inputs: list[ast.arg]) -> list[Edit]:
    module, node = forward.module, output.node
    if output.packed:
        return replace(module, node, "{}", clone_each(module, node, node))
    if isinstance(node, ast.Name):
        is_tensor = all(_is_tensor(function, forward, parameter, node) for parameter in inputs)
        if not is_tensor or (not inputs and values_of(module, node).seen_as(Kind.NONE)):
            return replace(module, node, "{}", clone_if_tensor(module, node.id, node))
    return call_method(module, node, "clone")
