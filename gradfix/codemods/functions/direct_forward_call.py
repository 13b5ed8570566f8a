"""GF109."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import is_stub
from gradfix.analysis.gradients import GradMode, is_run_by_autograd, makes_leaf, records_no_graph, switched_mode
from gradfix.analysis.graph import arguments_for, classes_of, destinations, origins
from gradfix.analysis.names import AutogradFunction, autograd_function, class_of_self, possible_function_names
from gradfix.analysis.syntax import (
    Module,
    Site,
    assignment_targets,
    binding_of,
    facts_at,
    mentions_like,
    passed_values,
    reaching,
    uses_of,
)
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, rule

_GRAD_MODE_TEST = "torch.is_grad_enabled()"


@rule("GF109", "direct-forward-call", triggers=(".forward",))
def direct_forward_call(module: Module) -> Iterator[Diagnostic]:
    """A Function's `forward` is called directly, so its `backward` is skipped.

    Autograd then differentiates the body of `forward` like any other code, on every release of PyTorch. Call
    `apply` to use the `backward`. That changes the gradients that the program has always had, so this is left to you.

    Example:

    ```python
    import torch

    class Round(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x.round()

        @staticmethod
        def backward(ctx, grad):
            return grad

    def quantize(x):
        return Round.forward(None, x)
    ```

    Left alone: a class whose `backward` is missing or only a stub, a call under `torch.no_grad()` or after a test that
    no argument needs a gradient, and a call from another Function's methods or with their `ctx`.
    """
    for node in module.attributes("forward") if possible_function_names(module.project) else ():
        function = _function_with_backward(Site(module, node.value)) if isinstance(node.ctx, ast.Load) else None
        if function and any(map(_builds_graph, _uses(module, node))):
            how = "call the instance" if function.adapter else f"call `{function.name}.apply`"
            yield Diagnostic(
                node,
                f"Calling `forward` directly skips `{function.name}.backward`, and autograd differentiates the body "
                f"instead; {how} if that `backward` is meant to run.",
            )


def _uses(module: Module, method: ast.Attribute) -> list[Site]:
    aliases = filter(None, (binding_of(module, target) for target in assignment_targets(module, method)))
    return [
        *destinations(Site(module, method)),
        *(Site(module, use) for alias in aliases for use in uses_of(module, alias)),
    ]


def _function_with_backward(owner: Site) -> AutogradFunction | None:
    ends = origins(owner)
    given = [
        site
        for end in ends
        if isinstance(end.node, ast.arg) and not class_of_self(*owner)
        for site in arguments_for(end)
    ]
    classes = [cls for site in (owner, *given) for cls in classes_of(site)]
    functions = filter(None, map(autograd_function, (*classes, *ends)))
    return next((function for function in functions if function.backward and not is_stub(function.backward.node)), None)


def _builds_graph(callee: Site) -> bool:
    module, node = callee
    call = module.call_of(node)
    if not call or records_no_graph(callee) or _is_within_autograd(callee) or _is_tested_for_no_gradient(module, call):
        return False
    given = [origin for passed in call.args[:1] for origin in origins(Site(module, passed), True)]
    return not any(_is_context(site) for site in given)


def _is_tested_for_no_gradient(module: Module, call: ast.Call) -> bool:
    """Whether a test on the way shows that grad mode is off, or that no argument needs a gradient."""
    if switched_mode(module, call) is GradMode.ON:
        return False
    failed = [set(test.split(" and ")) for test, outcome in facts_at(module, call) if not outcome]
    if not failed or {_GRAD_MODE_TEST} in failed:
        return bool(failed)
    plain = (Kind.NUMBER, Kind.STRING, Kind.NONE, Kind.SHAPE)
    tensors = [given for given in passed_values(call) if not values_of(module, given).certainly(*plain)]
    return bool(tensors) and all(
        isinstance(tensor, ast.Name)
        and any(parts <= {_GRAD_MODE_TEST, f"{tensor.id}.requires_grad"} for parts in failed)
        and _is_as_tested(module, tensor)
        for tensor in tensors
    )


def _is_as_tested(module: Module, tensor: ast.Name) -> bool:
    """Whether the variable has not been assigned, or told to need a gradient, since its `requires_grad` was read."""
    bindings = reaching(module, tensor)
    tested = [name for name in mentions_like(module, tensor) if module.attribute_of(name) == "requires_grad"]
    is_same = all(isinstance(name, ast.Name) and reaching(module, name) == bindings for name in tested)
    return is_same and not any(makes_leaf(module, binding.node) for binding in bindings)


def _is_within_autograd(site: Site) -> bool:
    module, node = site
    return any(is_run_by_autograd(Site(module, above)) for above in module.ancestors(node))


def _is_context(origin: Site) -> bool:
    return isinstance(origin.node, ast.arg) and (origin.node.arg == "ctx" or _is_within_autograd(origin))
