"""GF121. A second derivative through something that `forward` computed."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import calls_leading_to, gradients_for, outputs, saved_tensors, written_methods
from gradfix.analysis.gradients import computed_from, differentiations, paths_from
from gradfix.analysis.graph import applications, origins
from gradfix.analysis.memory import aliases, reads_only_metadata
from gradfix.analysis.names import AutogradFunction, Method, decorator_names
from gradfix.analysis.syntax import Module, Site, argument, is_target, last_name
from gradfix.analysis.torch_ops import OPERATIONS, words
from gradfix.codemods.rule import Diagnostic, Turn, rule

# Their derivative is zero, so they lose nothing without a history.
_STEPS = words("sign round floor ceil trunc bernoulli")


@rule("GF121", "intermediate-without-history", triggers=("backward",), turn=Turn.LATE)
def intermediate_without_history(module: Module) -> Iterator[Diagnostic]:
    """`backward` uses an intermediate of `forward`, and is itself differentiated with `create_graph=True`.

    What `forward` computes has no history, whether it is saved or kept on `ctx`. A gradient penalty takes it for a
    constant, and silently gets a wrong second derivative. Compute it again in `backward` from the saved inputs, or
    return it as a further result.

    Example:

    ```python
    import torch

    class Swish(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            gate = torch.sigmoid(x)
            ctx.save_for_backward(x, gate)
            return x * gate

        @staticmethod
        def backward(ctx, grad):
            x, gate = ctx.saved_tensors
            return grad * gate * (1 + x * (1 - gate))

    slope, = torch.autograd.grad(Swish.apply(x).sum(), x, create_graph=True)
    ```

    Inputs, results, masks and a `backward` that is marked `once_differentiable` are left alone.
    """
    for function, backward in written_methods(module, "backward") if module.project.mentioning("create_graph") else ():
        forward = function.forward
        if not forward or forward.module is not module or "once_differentiable" in decorator_names(*backward.site):
            continue
        for saved, reads in saved_tensors(function, backward):
            uses = [alias.node for read in reads for alias in aliases(read) if not alias.slots]
            is_read = any(not is_target(use) and not reads_only_metadata(module, use) for use in uses)
            if is_read and _is_intermediate(function, forward, saved) and (second := _second_pass(function)):
                yield Diagnostic(
                    saved.node,
                    f"`{module.brief(saved.node)}` has no history, so the derivative that {second.where} prepares is "
                    "silently wrong; compute it in `backward` from the saved inputs.",
                )


def _is_intermediate(function: AutogradFunction, forward: Method, saved: Site) -> bool:
    results = {origin for output in outputs(forward) for origin in origins(Site(forward.module, output.node))}
    trained = [parameter for parameter in forward.parameters if gradients_for(function, parameter)]
    for made in origins(saved):
        if isinstance(made.node, ast.Call | ast.BinOp | ast.UnaryOp) and made not in results:
            steps = [step.node for step in computed_from(made, _STEPS)]
            if any(parameter in steps for parameter in trained) and not all(map(_gives_itself, steps)):
                return True
    return False


def _gives_itself(node: ast.AST) -> bool:
    """`x.contiguous()` is usually the input itself."""
    facts = OPERATIONS.get(last_name(node.func) or "") if isinstance(node, ast.Call) else None
    return facts.memory == "conversion" if facts else not isinstance(node, ast.Call | ast.BinOp | ast.UnaryOp)


def _second_pass(function: AutogradFunction) -> Site | None:
    """A pass with `create_graph` that the result reaches, or that stands in a file which uses a layer around it."""
    paths = [paths_from(application.site) for application in applications(function)]
    reached = [Site(home, home.call_of(node) or node) for path in paths for home, node in path.backward_calls]
    if any(path.leaves_sight for path in paths):
        users = dict.fromkeys(call.module for call in calls_leading_to(function, with_constructions=True))
        reached += [Site(user, call) for user in users for call, _ in differentiations(user)]
    flags = [(site, argument(site.node, None, "create_graph")) for site in reached if isinstance(site.node, ast.Call)]
    return next((site for site, flag in flags if flag and getattr(flag, "value", True)), None)
