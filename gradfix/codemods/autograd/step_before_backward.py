"""GF130. Weights that change between a forward pass and its backward pass."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gradfix.analysis.age import is_caught
from gradfix.analysis.gradients import CUTS, computed_from, differentiations, records_no_graph, runs_untracked
from gradfix.analysis.graph import (
    Mark,
    arguments_for,
    attribute_stores,
    callees,
    calls_around,
    calls_of,
    comes_from,
    follow,
    goes_to,
    wrapped_module,
)
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Loop,
    Module,
    Project,
    Site,
    argument,
    assigned_value,
    assignment_targets,
    body_of,
    called_name,
    contradict,
    facts_at,
    is_name,
    is_none,
    is_target,
    is_true,
    last_name,
    may_follow,
    passed_values,
    per_round,
    reaching,
    uses_after,
)
from gradfix.codemods.autograd._owners import overlap, updated_by
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import expression
from gradfix.rewrite.imports import spell
from gradfix.rewrite.statements import can_wrap, wrap_in_block

_DEF = re.compile(r"^[ \t]*def ", re.MULTILINE)


class _Action(NamedTuple):
    """A step with its optimizer, or a backward pass with its loss."""

    module: Module
    call: ast.Call
    subject: ast.expr

    @property
    def site(self) -> Site:
        return Site(self.module, self.call)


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

    The optimizer must be seen to hold the model. A helper that leads to one of the three steps must have one call, or
    get the optimizer or the loss as an argument.
    """
    methods = [(call, call.func) for call in module.calls("step") if not call.args]
    written = [_Action(module, call, method.value) for call, method in methods if isinstance(method, ast.Attribute)]
    steps = {step: action.call for action in written for step in _at_each_call(action)}
    for backward in _passes_near(module, list(steps)) if steps else ():
        if not any(_may_come_before(step.site, backward.site) for step in steps):
            continue
        graph = _graph_of(Site(backward.module, backward.subject))
        runs = [(home, node) for home, node in graph if isinstance(node, ast.Call) and _is_checked(home, node)]
        stale = {run: step for run in runs for step in steps if _is_stale(*run, step, backward.site)}
        if stale:
            (home, run), step = next(iter(stale.items()))
            is_here = backward.module is module
            yield Diagnostic(
                backward.call if is_here else steps[step],
                f"`{step.module.brief(step.call)}` changes the weights that `{home.brief(run)}` saved for "
                f"{'this backward pass' if is_here else f'the backward pass at {backward.site.where}'}, "
                "which raises; step later, or run the model again.",
                _keeping_old_numbers(list(stale)),
            )


def _keeping_old_numbers(runs: list[tuple[Module, ast.Call]]) -> Fix:
    modules = dict.fromkeys(module for module, _ in runs)
    groups = [unchecked_saving(module, [run for home, run in runs if home is module]) for module in modules]
    return Fix.unsafe([edit for edits in groups for edit in edits]) if all(groups) else MANUAL


def _passes_near(module: Module, steps: list[_Action]) -> list[_Action]:
    """The backward passes of this file, of those that lead to its steps, and of the helpers that those call next."""
    modules = [module]
    has_others = any(path != module.path for path in module.project.mentioning("backward"))
    for home, place in (place for step in steps if has_others for place in _places(step.site).values()):
        named = home.calls(*sorted(home.words & _names_near_backward(home.project)))
        later = [call for call in named if home.span(call) > home.span(place)]
        calls = [call for call in later if body_of(home, call) is body_of(home, place)]
        modules += [home, *(helper.function.module for call in calls for helper in callees(home, call))]
    passes = [_Action(home, *found) for home in dict.fromkeys(modules) for found in differentiations(home)]
    return [lifted for action in passes if not is_caught(*action.site) for lifted in _at_each_call(action)]


@per_round()
def _names_near_backward(project: Project) -> set[str]:
    """The name of the last `def` before each backward pass. The text is searched, since most files need no tree."""
    pieces = (piece for path in project.mentioning("backward") for piece in _DEF.split(project.text(path))[1:])
    return {piece.partition("(")[0] for piece in pieces if ".backward(" in piece}


def _at_each_call(action: _Action) -> list[_Action]:
    """If a helper does this to its parameter, the calls of the helper stand for it, each with its own argument."""
    module = action.module
    function = module.function_of(action.call)
    bindings = reaching(module, action.subject) if function and isinstance(action.subject, ast.Name) else []
    if not function or len(bindings) != 1 or not isinstance(parameter := bindings[0].node, ast.arg):
        return [action]
    # A helper with a loop trains by itself.
    if any(isinstance(above, Loop) for above in module.ancestors(action.call)) or facts_at(module, action.call):
        return [action]
    callers = calls_of(Site(module, function))
    lifted = [_Action(call.module, call.call, given) for call in callers if (given := call.argument_for(parameter))]
    return lifted if len(lifted) > 1 else [action]


def _graph_of(loss: Site) -> list[Site]:
    """What the loss is computed from, also inside the helpers that return a part of it, and in an only caller."""

    graph: list[Site] = []
    holders = list(_places(loss))[:-1]

    def other_parts(value: Site) -> list[Site]:
        steps = computed_from(value)
        graph.extend(steps)
        ends = [end for step in steps if _is_returned(*step) for end in comes_from(step).ends]
        parts = [end.site for end in ends if not end.slots and not isinstance(end.node, ast.Tuple)]
        parameters = [step for step in steps if isinstance(step.node, ast.arg) and body_of(*step) in holders]
        carried = (given for parameter in parameters if _keeps_its_graph(parameter) for given in _given_to(parameter))
        return [*parts, *carried]

    follow([loss], other_parts)
    return list(dict.fromkeys(graph))


def _given_to(parameter: Site) -> Sequence[Site]:
    """The arguments for a parameter. `*args` and `**kwargs` may get any that has no parameter of its own."""
    module, node = parameter
    signature = module.parent(node)
    if not isinstance(signature, ast.arguments) or node not in (signature.vararg, signature.kwarg):
        return arguments_for(parameter)
    calls = calls_of(Site(module, body_of(*parameter)))
    passed = [(call, given) for call in calls for given in passed_values(call.call)]
    packed = [Site(call.module, given) for call, given in passed if not call.parameter_for(given)]
    return [given for given in packed if not _is_cut_once_unpacked(given, parameter)]


def _is_cut_once_unpacked(given: Site, parameter: Site) -> bool:
    name = getattr(given.module.parent(given.node), "arg", None)
    trail = goes_to(parameter, slots=(name,)) if name else goes_to(given)
    # A subscript of the container that the walk ends at takes another item.
    uses = [use for use in trail.ends if not (use.slots and isinstance(use.module.parent(use.node), ast.Subscript))]
    return all(_is_cut(*use.site) for use in uses)


def _is_cut(module: Module, use: ast.AST) -> bool:
    return module.attribute_of(use) in CUTS or records_no_graph(Site(module, use))


def _keeps_its_graph(parameter: Site) -> bool:
    """Whether a function, or a helper that it passes the value to, uses it with gradients and never replaces it."""

    def onward(site: Site) -> Iterator[Site | Mark]:
        module, node = site
        uses = uses_after(module, node)
        if any(_is_replaced_by_its_detached(module, use) for use in uses):
            return
        for use in (use for use in uses if not _is_cut(module, use)):
            helpers = callees(module, call) if (call := module.call_taking(use)) else ()
            takers = [Site(helper.function.module, taker) for helper in helpers if (taker := helper.parameter_for(use))]
            yield from takers
            yield from [] if takers else [Mark.END]

    return bool(follow([parameter], onward, until=lambda trail: trail.ends).ends)


def _is_replaced_by_its_detached(module: Module, use: ast.Name) -> bool:
    """`x = x.detach()`."""
    call = module.method_call(use, "detach")
    return call is not None and any(is_name(target, use.id) for target in assignment_targets(module, call))


def _is_returned(module: Module, node: ast.AST) -> bool:
    """Whether it is the result of a helper, or a variable that an item of one may be unpacked into."""
    if isinstance(node, ast.Call):
        helpers = [helper.function for helper in callees(module, node)]
        plain = [helper for helper in helpers if getattr(helper.node, "name", "") not in ("forward", "__init__")]
        return any(helper.module is module or len(calls_of(helper)) == 1 for helper in plain)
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
    inputs = [given for given in passed_values(node) if called_name(given) != "device" and last_name(given) != "device"]
    if qualified_name(module, node.func) or wrapped_module(module, node) or not inputs:
        return False
    managers = [item.context_expr for above in module.ancestors(node) for item in getattr(above, "items", ())]
    return not any(last_name(getattr(manager, "func", manager)) == "saved_tensors_hooks" for manager in managers)


@per_round(on_cycle={})
def _places(start: Site) -> dict[ast.AST, Site]:
    """The node, and the calls that lead to it, by the function that holds each. It must be one call."""

    def caller(site: Site) -> list[Site]:
        return calls if len(calls := calls_around(site)) == 1 else []

    return {body_of(*site): site for site in follow([start], caller).steps}


def _may_come_before(step: Site, backward: Site) -> bool:
    """A quick test, which the usual loop of forward, backward and step fails."""
    if body_of(*step) is body_of(*backward):
        return _keeps_graph(backward.node) or _is_written_before(step, backward)
    places = _places(backward)
    shared = [(place, places[body]) for body, place in _places(step).items() if body in places]
    return any(_is_written_before(*pair) for pair in shared[:1])


def _is_written_before(first: Site, second: Site) -> bool:
    return first.module.span(first.node) < first.module.span(second.node)


def _keeps_graph(backward: ast.AST) -> bool:
    assert isinstance(backward, ast.Call)
    return is_true(argument(backward, None, "retain_graph") or argument(backward, None, "retain_variables"))


def _is_stale(home: Module, run: ast.Call, step: _Action, backward: Site) -> bool:
    runs, steps, backwards = map(_places, (Site(home, run), step.site, backward))
    body = next((body for body in steps if body in runs and body in backwards), None)
    if not body:
        return False
    (module, first), middle, last = runs[body], steps[body].node, backwards[body].node
    if contradict(facts_at(module, middle), facts_at(module, last) | facts_at(module, first)):
        return False
    # Inside one call, the order is not followed.
    is_between = first is not middle is not last
    is_between = is_between and may_follow(module, first, middle, first) and may_follow(module, middle, last, first)
    if not (is_between and not _is_stored_again(home, run)) and not (
        home is step.module is backward.module and _carries_over(home, run, step.call, backward.node)
    ):
        return False
    models = updated_by(Site(step.module, step.subject))
    return any(overlap(model, Site(home, run.func)) for model in models) and not runs_untracked(home, run)


def _is_stored_again(module: Module, run: ast.Call) -> bool:
    """Which of several assignments to an attribute is in force is not followed."""
    targets = [node for node in getattr(module.statement_of(run), "targets", ()) if isinstance(node, ast.Attribute)]
    stores = [store for target in targets for store in attribute_stores(module, target) if is_target(store.node)]
    return sum(not is_none(assigned_value(*store)) for store in stores) > len(targets)


def _carries_over(module: Module, run: ast.Call, step: ast.Call, backward: ast.AST) -> bool:
    """Whether a state goes into the next turn of the training loop with its graph."""
    loop = next((above for above in module.ancestors(step) if isinstance(above, Loop)), None)
    if not loop or not _keeps_graph(backward) or not all(module.contains(loop, node) for node in (run, backward)):
        return False
    is_in_inner_loop = next(above for above in module.ancestors(run) if isinstance(above, Loop)) is not loop
    earlier = [step for given in run.args for step in computed_from(Site(module, given))]
    return Site(module, run) in earlier and not is_in_inner_loop
