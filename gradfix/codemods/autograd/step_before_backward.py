"""GF130. Weights that change between a forward pass and its backward pass."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from gradfix.analysis.age import is_caught
from gradfix.analysis.gradients import computed_from, differentiations, runs_untracked
from gradfix.analysis.graph import attribute_stores, callees, calls_of, comes_from, follow, wrapped_module
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Loop,
    Module,
    Site,
    argument,
    assigned_value,
    body_of,
    contradict,
    facts_at,
    is_none,
    is_target,
    is_true,
    last_name,
    may_follow,
    reaching,
)
from gradfix.codemods.autograd._owners import overlap, updated_by
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import expression
from gradfix.rewrite.imports import spell
from gradfix.rewrite.statements import can_wrap, wrap_in_block


class _Action(NamedTuple):
    """A step with its optimizer, or a backward pass with its loss."""

    call: ast.Call
    subject: ast.expr


@rule("GF130", "step-before-backward", triggers=(".step(",), turn=Turn.LATE)
def step_before_backward(module: Module) -> Iterator[Diagnostic]:
    """An optimizer steps between a model's forward pass and a backward pass through it.

    GANs and actor-critic methods did this with `retain_graph=True`, as did recurrent networks that never detached their
    state. Before PyTorch 1.5 the backward pass silently mixed new weights with old activations. Today it raises.

    The sound repairs are to step later, or to run the model again after the step. They train differently, from each
    other and from the old code. `--unsafe-fixes` keeps the old numbers instead, by saving without a version check.

    Before, with `--unsafe-fixes`:

    ```python
    import torch

    critic = make_critic()
    optimizer = torch.optim.SGD(critic.parameters(), 0.1)
    score = critic(fake).mean()
    score.backward(retain_graph=True)
    optimizer.step()
    (-score).backward()
    ```

    After:

    ```python
    import torch

    critic = make_critic()
    optimizer = torch.optim.SGD(critic.parameters(), 0.1)
    with torch.autograd.graph.saved_tensors_hooks(torch.detach, torch.detach):
        score = critic(fake).mean()
    score.backward(retain_graph=True)
    optimizer.step()
    (-score).backward()
    ```

    The optimizer must be seen to hold the model, and the three steps must be in one file.
    """
    methods = [(call, call.func) for call in module.calls("step") if not call.args]
    written = [_Action(call, method.value) for call, method in methods if isinstance(method, ast.Attribute)]
    steps = [step for action in written for step in _at_each_call(module, action)]
    passes = [_Action(*found) for found in differentiations(module) if not is_caught(module, found[0])] if steps else []
    for call, output in (backward for action in passes for backward in _at_each_call(module, action)):
        if not any(_may_come_before(module, step.call, call) for step in steps):
            continue
        nodes = [node for _, node in _graph_of(Site(module, output))]
        runs = [node for node in nodes if isinstance(node, ast.Call) and _is_checked(module, node)]
        stale = {run: step.call for run in runs for step in steps if _is_stale(module, run, step, call)}
        if stale:
            run, step = next(iter(stale.items()))
            edits = unchecked_saving(module, list(stale))
            yield Diagnostic(
                call,
                f"`{module.brief(step)}` changes the weights that `{module.brief(run)}` saved for this backward pass, "
                "which raises; step later, or run the model again.",
                Fix.unsafe(edits) if edits else MANUAL,
            )


def _at_each_call(module: Module, action: _Action) -> list[_Action]:
    """If a helper does this to its parameter, the calls of the helper stand for it, each with its own argument."""
    function = module.function_of(action.call)
    bindings = reaching(module, action.subject) if function and isinstance(action.subject, ast.Name) else []
    if not function or len(bindings) != 1 or not isinstance(parameter := bindings[0].node, ast.arg):
        return [action]
    # A helper with a loop trains by itself.
    if any(isinstance(above, Loop) for above in module.ancestors(action.call)) or facts_at(module, action.call):
        return [action]
    callers = [caller for caller in calls_of(Site(module, function)) if caller.module is module]
    lifted = [_Action(caller.call, given) for caller in callers if (given := caller.argument_for(parameter))]
    return lifted if len(lifted) > 1 else [action]


def _graph_of(loss: Site) -> list[Site]:
    """What the loss is computed from in its file, also inside the helpers there that return a part of it."""

    graph: list[Site] = []

    def returned_parts(value: Site) -> list[Site]:
        steps = [step for step in computed_from(value) if step.module is loss.module]
        graph.extend(steps)
        ends = [end for step in steps if _is_returned(*step) for end in comes_from(step).ends]
        parts = [end.site for end in ends if end.module is loss.module and not end.slots]
        return [part for part in parts if not isinstance(part.node, ast.Tuple)]

    follow([loss], returned_parts)
    return list(dict.fromkeys(graph))


def _is_returned(module: Module, node: ast.AST) -> bool:
    """Whether it is the result of a helper of this file, or a variable that an item of one may be unpacked into."""
    if isinstance(node, ast.Call):
        helpers = [helper.function for helper in callees(module, node)]
        return any(home is module and getattr(function, "name", "") != "forward" for home, function in helpers)
    is_unpacked = is_target(node) and isinstance(module.parent(node), ast.Tuple)
    value = getattr(module.statement_of(node), "value", None) if is_unpacked else None
    return isinstance(value, ast.Call) and _is_returned(module, value)


def unchecked_saving(module: Module, runs: list[ast.Call]) -> list[Edit]:
    """Let the statements that hold these calls save their tensors with no version check, as old steps escaped it."""
    statements = list(dict.fromkeys(map(module.statement_of, runs)))
    if not all(can_wrap(module, [statement]) and not hasattr(statement, "body") for statement in statements):
        return []
    hooks = spell(module, "torch.autograd.graph.saved_tensors_hooks", statements[0])
    detach = spell(module, "torch.detach", statements[0])
    manager = expression(module, "{}({}, {})", hooks, detach, detach)
    return [edit for statement in statements for edit in wrap_in_block(module, [statement], "with", manager)]


def _is_checked(module: Module, node: ast.Call) -> bool:
    """Whether it may be a model's call that saves its weights with their version."""
    if qualified_name(module, node.func) or wrapped_module(module, node) or not (node.args or node.keywords):
        return False
    managers = [item.context_expr for above in module.ancestors(node) for item in getattr(above, "items", ())]
    return not any(last_name(getattr(manager, "func", manager)) == "saved_tensors_hooks" for manager in managers)


def _places(module: Module, node: ast.AST) -> dict[ast.AST, ast.AST]:
    """The node, and the calls of this file that lead to it, by the function that holds each. It must be one call."""

    def caller(site: Site) -> list[Site]:
        function = module.function_of(site.node)
        calls = [call.site for call in calls_of(Site(module, function))] if function else []
        return calls if len(calls) == 1 and calls[0].module is module else []

    return {body_of(*site): site.node for site in follow([Site(module, node)], caller).steps}


def _may_come_before(module: Module, step: ast.Call, backward: ast.Call) -> bool:
    """A quick test, which the usual loop of forward, backward and step fails."""
    if _keeps_graph(backward) and module.function_of(step) is module.function_of(backward):
        return True
    if body_of(module, step) is body_of(module, backward):
        return module.span(step) < module.span(backward)
    places = _places(module, backward)
    shared = [(place, places[body]) for body, place in _places(module, step).items() if body in places]
    return any(module.span(first) < module.span(second) for first, second in shared[:1])


def _keeps_graph(backward: ast.Call) -> bool:
    return is_true(argument(backward, None, "retain_graph") or argument(backward, None, "retain_variables"))


def _is_stale(module: Module, run: ast.Call, update: _Action, backward: ast.Call) -> bool:
    step, optimizer = update
    runs, steps, backwards = (_places(module, call) for call in (run, step, backward))
    body = next((body for body in steps if body in runs and body in backwards), None)
    if not body:
        return False
    first, middle, last = runs[body], steps[body], backwards[body]
    if contradict(facts_at(module, middle), facts_at(module, last) | facts_at(module, first)):
        return False
    # Inside one call, the order is not followed.
    is_between = first is not middle is not last
    is_between = is_between and may_follow(module, first, middle, first) and may_follow(module, middle, last, first)
    if not (is_between and not _is_stored_again(module, run)) and not _carries_over(module, run, step, backward):
        return False
    models = updated_by(Site(module, optimizer))
    return any(overlap(model, Site(module, run.func)) for model in models) and not runs_untracked(module, run)


def _is_stored_again(module: Module, run: ast.Call) -> bool:
    """Which of several assignments to an attribute is in force is not followed."""
    targets = [node for node in getattr(module.statement_of(run), "targets", ()) if isinstance(node, ast.Attribute)]
    stores = [store for target in targets for store in attribute_stores(module, target) if is_target(store.node)]
    return sum(not is_none(assigned_value(*store)) for store in stores) > len(targets)


def _carries_over(module: Module, run: ast.Call, step: ast.Call, backward: ast.Call) -> bool:
    """Whether a state goes into the next turn of the training loop with its graph."""
    loop = next((above for above in module.ancestors(step) if isinstance(above, Loop)), None)
    if not loop or not _keeps_graph(backward) or not all(module.contains(loop, node) for node in (run, backward)):
        return False
    is_in_inner_loop = next(above for above in module.ancestors(run) if isinstance(above, Loop)) is not loop
    earlier = [step for given in run.args for step in computed_from(Site(module, given))]
    return Site(module, run) in earlier and not is_in_inner_loop
