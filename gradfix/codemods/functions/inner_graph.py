"""GF118. A graph that a Function builds for itself, with grad mode off."""

import ast
from collections.abc import Iterator, Sequence

from gradfix.analysis.age import is_caught, is_old
from gradfix.analysis.functions import gradients_for, has_plain_signature
from gradfix.analysis.gradients import computed_from, differentiations, is_run_by_autograd, makes_leaf, switched_mode
from gradfix.analysis.graph import Mark, destinations, follow, invocations, origins, possible_callees, results_of
from gradfix.analysis.memory import Link, sharing
from gradfix.analysis.names import function_of_method
from gradfix.analysis.syntax import FunctionNode, Module, Site, body_of, last_name, returns_of, walk
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import expression
from gradfix.rewrite.imports import spell
from gradfix.rewrite.statements import can_wrap, wrap_in_block


@rule("GF118", "inner-graph", triggers=("requires_grad",), exclusive=True)
def inner_graph(module: Module) -> Iterator[Diagnostic]:
    """`forward` or `backward` builds a graph of its own and differentiates it, but grad mode is off there.

    Before PyTorch 0.4 a new `Variable` with `requires_grad=True` was recorded anywhere. Today nothing is recorded
    inside a Function, and the inner backward pass raises.

    Before:

    ```python
    import torch

    class Clipped(torch.autograd.Function):
        @staticmethod
        def backward(ctx, grad):
            x = ctx.saved_tensors[0].detach().requires_grad_()
            y = x.tanh()
            y.backward(grad)
            return x.grad.clamp(-1, 1)
    ```

    After:

    ```python
    import torch

    class Clipped(torch.autograd.Function):
        @staticmethod
        def backward(ctx, grad):
            x = ctx.saved_tensors[0].detach().requires_grad_()
            with torch.enable_grad():
                y = x.tanh()
            y.backward(grad)
            return x.grad.clamp(-1, 1)
    ```

    If an input of the Function enters that graph undetached, an inner `backward()` would also run through the caller's
    graph, so the fix is unsafe. So is one for a conversion such as `to`, which may have nothing to do, in code that
    shows no age. A `forward` that returns the inner result undetached is only reported.
    """
    for call, output in differentiations(module) if module.project.ever_mentions("Function") else ():
        if not _is_inside_function(module, module.function_of(call)) or is_caught(module, call):
            continue
        steps = computed_from(Site(module, output))
        lost = [node for home, node in steps if home is module and _is_lost(module, node)]
        # An item may be that of a list, so alone it proves nothing.
        for method in dict.fromkeys(module.function_of(node) for node in lost if not isinstance(node, ast.Subscript)):
            own = sorted((node for node in lost if module.function_of(node) is method), key=module.span)
            problem = f"`{module.brief(own[0])}` is differentiated, but inside a Function it records no graph"
            edits = with_grad_enabled(module, own)
            if not method or not edits or _is_returned(module, method, own):
                yield Diagnostic(own[0], f"{problem}; compute it under `torch.enable_grad()`, and return it detached.")
            elif isinstance(call.func, ast.Attribute) and call.func.attr == "backward" and _takes_input(steps):
                yield Diagnostic(own[0], f"{problem}; detach the Function's own tensors too.", Fix.unsafe(edits))
            elif all((step := sharing(module, node)) and step.link is Link.CONVERTED for node in own):
                make = Fix.safe if is_old(module) else Fix.unsafe
                yield Diagnostic(own[0], f"{problem}, which raises if it makes a copy.", make(edits))
            else:
                yield Diagnostic(own[0], f"{problem}, which raises.", Fix.safe(edits))


def with_grad_enabled(module: Module, nodes: list[ast.AST]) -> list[Edit]:
    """Wrap the statements from the first node to the last."""
    first = module.statement_of(nodes[0])
    while not (holders := [later for later in module.block_of(first) if module.contains(later, nodes[-1])]):
        first = module.statement_of(module.parent(first))
    block, start = module.place_of(first)
    run = block[start : module.place_of(holders[0])[1] + 1]
    manager = expression(module, "{}()", spell(module, "torch.enable_grad", first))
    return wrap_in_block(module, run, "with", manager) if can_wrap(module, run) else []


def _is_inside_function(module: Module, method: FunctionNode | None) -> bool:
    """Whether it is `forward` or `backward`, or a helper that only they call."""
    return method is not None and follow([Site(module, method)], _callers, lambda trail: trail.lost).proves(bool)


def _callers(site: Site) -> Sequence[Site | Mark]:
    if is_run_by_autograd(site) and (function := function_of_method(site)):
        hooks = filter(None, (function.forward, function.backward))
        return [Mark.END if all(map(has_plain_signature, hooks)) else Mark.LOST]
    if not isinstance(site.node, FunctionNode) or any(
        last_name(decorator) != "staticmethod" for decorator in site.node.decorator_list
    ):
        return [Mark.LOST]
    calls = [caller.site for caller in invocations(site)]
    if not calls or any(switched_mode(*call) for call in calls):
        return [Mark.LOST]
    return [Site(home, home.function_of(call) or home.tree) for home, call in calls]


def _is_lost(module: Module, node: ast.AST) -> bool:
    """Whether an operation on a tensor that was made to need a gradient runs without grad mode."""
    is_transposed = isinstance(node, ast.Attribute) and node.attr in ("T", "mT")
    if not (is_transposed or isinstance(node, ast.Call | ast.BinOp | ast.UnaryOp | ast.Subscript)) or makes_leaf(
        module, node
    ):
        return False
    if switched_mode(module, node) or not _is_inside_function(module, module.function_of(node)):
        return False
    # A closure runs in the mode of its call, and not in that of the place that makes it.
    if module.enclosing(node, ast.Lambda) or _only_makes_a_callable(module, node):
        return False
    helpers = possible_callees(module, node) if isinstance(node, ast.Call) else ()
    if any(switched_mode(*result) for helper in helpers for result in results_of(helper)):
        return False
    operands = computed_from(Site(module, node))[1:]
    return not _only_gathers(node) and any(makes_leaf(*operand) for operand in operands)


def _only_makes_a_callable(module: Module, node: ast.AST) -> bool:
    """A factory or a constructor may also compute a part of the graph in advance."""
    if not any(home.call_of(use) for home, use in destinations(Site(module, node))):
        return False
    makers = [callee.function for callee in possible_callees(module, node)] if isinstance(node, ast.Call) else []
    steps = (part for home, maker in makers for part in walk(maker) if body_of(home, part) is maker)
    return not any(isinstance(step, ast.Call | ast.BinOp | ast.UnaryOp) for step in steps)


def _only_gathers(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("tuple" | "list" | "zip" | "range") | ast.Attribute(_, "append")):
            return True
    return False


def _is_returned(module: Module, method: FunctionNode, nodes: list[ast.AST]) -> bool:
    """Autograd would put the Function in place of the result's inner history."""
    values = [ending.value for ending in returns_of(module, method) if ending.value and method.name == "forward"]
    results = [item for value in values for item in (value.elts if isinstance(value, ast.Tuple) else [value])]
    made = [(result, origin.node) for result in results for origin in origins(Site(module, result))]
    return any(node in nodes and _is_differentiated_later(module, method) for _, node in made)


def _is_differentiated_later(module: Module, forward: FunctionNode) -> bool:
    return not any(module.contains(forward, call) for call, _ in differentiations(module))


def _takes_input(steps: list[Site]) -> bool:
    """Whether a tensor from outside the Function is among the operands. A context or an instance is none."""
    for module, node in steps:
        method = module.function_of(node)
        function = function_of_method(Site(module, method)) if method else None
        forward = function.forward if function else None
        is_input = function and forward and node in forward.parameters and gradients_for(function, node)
        if is_input or getattr(node, "attr", None) in ("saved_tensors", "saved_variables"):
            return True
    return False
