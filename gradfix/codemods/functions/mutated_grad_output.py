"""GF105."""

import ast
from collections.abc import Iterator
from itertools import permutations

from gradfix.analysis.functions import outputs, tensor_parameters, written_methods
from gradfix.analysis.gradients import is_run_by_autograd
from gradfix.analysis.memory import Alias, Link, Mutation, aliases, mutations, parameter_alias, trail
from gradfix.analysis.names import AutogradFunction, Method, autograd_functions, function_of_method, meaning, own_member
from gradfix.analysis.syntax import (
    Loop,
    Module,
    Site,
    assigned_value,
    contradict,
    facts_at,
    is_name,
    is_target,
    may_follow,
    positional_parameters,
    uses_after,
)
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions._first_copy import copy_point
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import call_method
from gradfix.rewrite.copies import clone_each
from gradfix.rewrite.statements import assignment, insert_before


@rule("GF105", "mutated-grad-output", triggers=("backward", "vjp"))
def mutated_grad_output(module: Module) -> Iterator[Diagnostic]:
    """`backward` edits an incoming gradient in place.

    Autograd hands the same gradient tensor to every branch that needs it, so the edit corrupts a residual connection,
    and no error is raised. After `sum()` the gradient is one number, expanded: a masked write then zeroes all of it.

    The edit is found through other names, views, `.data`, `.detach()`, `.contiguous()` and other conversions that need
    not copy, NumPy, `out=`, `inplace=True` and helper functions. The fix clones the gradient once, before the first
    edit and after any test for `None`.

    Before:

    ```python
    from torch.autograd import Function

    class Mask(Function):
        @staticmethod
        def backward(ctx, grad):
            grad[ctx.dropped] = 0
            return grad
    ```

    After:

    ```python
    from torch.autograd import Function

    class Mask(Function):
        @staticmethod
        def backward(ctx, grad):
            grad = grad.clone()
            grad[ctx.dropped] = 0
            return grad
    ```

    An edit of a clone, an arithmetic result, a new buffer or `grad[index_tensor]` is left alone. If the edited
    tensor is returned for two inputs under different names, the edit may be meant for only one, and it is reported.
    """
    for function, backward in written_methods(module, "backward"):
        yield from _check(function, backward)
    seen = set()
    for function in autograd_functions(module):
        name, method = _assigned_backward(function) or (None, None)
        if method and method.node not in seen and not is_run_by_autograd(method.site):
            seen.add(method.node)
            yield from _check(function, method, None if method.module is module else name)


def _assigned_backward(function: AutogradFunction) -> tuple[ast.AST, Method] | None:
    """For `backward = staticmethod(fn)` in the class: that name, and `fn`."""
    member = own_member(function.cls, "backward")
    value = assigned_value(*member) if member else None
    while isinstance(value, ast.Call) and len(value.args) == 1 and not is_name(value.func, "classmethod"):
        value = value.args[0]
    found = meaning(function.module, value) if value else None
    if not member or not isinstance(found, Site) or not isinstance(found.node, ast.FunctionDef):
        return None
    parameters = positional_parameters(found.node)
    return member.node, Method(found.module, found.node, None, next(iter(parameters), None), tuple(parameters[1:]))


def _check(function: AutogradFunction, backward: Method, place: ast.AST | None = None) -> Iterator[Diagnostic]:
    """`place` stands for an edit that is in another file."""
    module = backward.module
    for parameter in tensor_parameters(backward):
        gradient = parameter_alias(module, parameter)
        edits = [mutation for mutation in mutations(gradient) if not _is_in_another_backward(mutation, backward)]
        if not edits:
            continue
        edit = edits[0].node
        problem = f"`{module.brief(edit)}` edits the incoming gradient `{parameter.arg}` in place"
        if other := _returned_beside(backward, gradient, edits):
            advice = "edit a clone, before or after the two part ways"
            yield Diagnostic(place or edit, f"{problem}, and with it the returned `{module.brief(other)}`; {advice}.")
        else:
            message = f"{problem}, which silently corrupts every other branch that receives it."
            yield Diagnostic(place or edit, message, Fix.safe(_clone(function, backward, parameter, edits)))


def _returned_beside(backward: Method, gradient: Alias, edits: list[Mutation]) -> ast.AST | None:
    """`a` in `a = grad; b = grad; b *= 2; return a, b`: one clone would still be edited for both inputs."""
    whole = {alias.node: alias for alias in aliases(gradient) if alias.link <= Link.CONVERTED and not alias.slots}
    results = [whole[output.node] for output in outputs(backward) if output.node in whole and not gradient.slots]
    for first, second in permutations(results, 2):
        if backward.module.parent(first.node) is backward.module.parent(second.node) and any(
            _shows(gradient, first, edit) and not _shows(gradient, second, edit) for edit in edits
        ):
            return second.node
    return None


def _shows(gradient: Alias, result: Alias, edit: Mutation) -> bool:
    """Whether a reader who takes each variable for a tensor of its own would expect the edit in this result."""
    edited = [alias.node.id for alias in trail(gradient, edit.alias) if isinstance(alias.node, ast.Name)]
    return any(
        node is edit.node or (is_name(node, edited[-1]) and may_follow(gradient.module, edit.node, node))
        for node in (alias.node for alias in trail(gradient, result))
    )


def _is_in_another_backward(edit: Mutation, backward: Method) -> bool:
    """A `backward` that this one calls is repaired where it is written."""
    method = edit.write.module.function_of(edit.write.node)
    is_other = method and method is not backward.node and method.name == "backward"
    return bool(method and is_other and function_of_method(Site(edit.write.module, method)))


def _clone(function: AutogradFunction, backward: Method, parameter: ast.arg, edits: list[Mutation]) -> list[Edit]:
    module, name = backward.module, parameter.arg
    gradient = parameter_alias(module, parameter)
    anchor = copy_point(gradient, edits)
    if gradient.slots:
        return insert_before(module, anchor, assignment(module, name, "{}", clone_each(module, name, anchor)))
    if _may_be_none(function, backward, parameter) and not _is_present(module, parameter, anchor):
        return insert_before(module, anchor, f"{name} = None if {name} is None else {name}.clone()")
    if value := _only_renaming(gradient, parameter, anchor, edits[0]):
        return call_method(module, value, "clone")
    return insert_before(module, anchor, f"{name} = {name}.clone()")


def _only_renaming(gradient: Alias, parameter: ast.arg, anchor: ast.stmt, edit: Mutation) -> ast.expr | None:
    """`grad.contiguous()` in `name = grad.contiguous()`, if the gradient is used nowhere else."""
    if not isinstance(anchor, ast.Assign) or len(uses_after(gradient.module, parameter)) > 1:
        return None
    steps = trail(gradient, edit.alias)
    is_plain = any(step.node is anchor.value and step.link <= Link.CONVERTED and not step.slots for step in steps)
    return anchor.value if is_plain else None


def _may_be_none(function: AutogradFunction, backward: Method, parameter: ast.arg) -> bool:
    if _none_tests(backward.module, parameter):
        return True
    methods = filter(None, (function.forward, function.setup_context))
    if any(method.context_calls("set_materialize_grads") for method in methods):
        return True
    forward, slots = function.forward, (backward.parameters.index(parameter),)
    results = (
        [values_of(forward.module, output.node) for output in outputs(forward) if output.slots == slots]
        if forward
        else []
    )
    return any(result.without(Kind.TENSOR, Kind.UNKNOWN).each for result in results)


def _none_tests(module: Module, parameter: ast.arg) -> list[ast.AST]:
    uses = [alias.node for alias in aliases(Alias(module, parameter)) if not is_target(alias.node)]
    return [use for use in uses if isinstance(getattr(module.parent(use), "ops", [None])[0], ast.Is | ast.IsNot)]


def _is_present(module: Module, parameter: ast.arg, anchor: ast.stmt) -> bool:
    """Whether the gradient has been tested for None, or the statement would fail on None anyway."""
    if contradict(facts_at(module, anchor), frozenset({(f"{parameter.arg} is None", True)})):
        return True
    if isinstance(anchor, ast.If | Loop | ast.With | ast.Try | ast.FunctionDef):
        return False
    uses = [use for use in uses_after(module, parameter) if module.contains(anchor, use)]
    return all(isinstance(module.parent(use), ast.Attribute | ast.Subscript | ast.AugAssign) for use in uses)
