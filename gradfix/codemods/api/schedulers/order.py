"""Which objects are schedulers, and whether one is stepped before or after the training that it goes with."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import library_classes
from gradfix.analysis.graph import Mark, calls_of, follow, origins, possible_callees
from gradfix.analysis.names import external_bases, is_class, qualified_name
from gradfix.analysis.syntax import Module, Project, Site, body_of, last_name, per_round, walk
from gradfix.analysis.values import Kind, values_by_name

_HOME = "torch.optim.lr_scheduler."


def schedulers_in(module: Module, node: ast.expr) -> dict[Site, str]:
    """The constructor calls, or the project's classes, that give the value, each with PyTorch's name for it."""
    found: dict[Site, str] = {}
    for value in values_by_name(module, node).only(Kind.OTHER).each:
        if isinstance(made := value.origin, Site):
            names = external_bases(made) if is_class(made) else [_constructor(*made)]
            found.update((made, name.removeprefix(_HOME)) for name in names if name.startswith(_HOME))
    if not found and _is_scheduler(Site(module, node)):
        return {made: "*" for made in origins(Site(module, node), True) if _is_scheduler(made)}
    return found


def _is_scheduler(value: Site) -> bool:
    return any(name.startswith(_HOME) for name in library_classes(value))


def _constructor(module: Module, node: ast.AST) -> str:
    return (isinstance(node, ast.Call) and qualified_name(module, node.func)) or ""


def training_after(step: Site) -> Site | None:
    """The loop or function that steps the scheduler first and trains afterwards, if no caller has it the other way."""
    verdicts = {}

    def outwards(place: Site) -> list[Site]:
        if found := _nearest_training(place):
            verdicts[Site(place.module, found[0])] = found[1]
            return []
        function = place.module.function_of(place.node)
        return [call.site for call in calls_of(Site(place.module, function))] if function else []

    follow([step], outwards)
    return next(iter(verdicts)) if verdicts and all(verdicts.values()) else None


def _nearest_training(place: Site) -> tuple[ast.AST, bool] | None:
    """The innermost node that also trains, and whether it does so only after the place."""
    module, child = place
    body = body_of(module, child)
    for parent in module.ancestors(place.node):
        is_branch = isinstance(parent, ast.If) and isinstance(child, ast.stmt)
        parts = module.block_of(child) if is_branch and isinstance(child, ast.stmt) else ast.iter_child_nodes(parent)
        others = [Site(module, call) for part in parts if part is not child for call in _calls_in(part)]
        # `backward` stands in for an optimizer's step that is out of sight.
        if calls := _running("step", others) or _running("backward", others):
            return parent, all(module.span(call.node).start > module.span(place.node).start for call in calls)
        if isinstance(parent, ast.For | ast.While) and not _is_over_schedulers(parent, place.node):
            # It only winds the schedule forward, as when training is resumed.
            return parent, False
        if parent is body:
            break
        child = parent
    return None


def _is_over_schedulers(loop: ast.For | ast.While, step: ast.AST) -> bool:
    receiver = getattr(getattr(step, "func", None), "value", None)
    return (
        isinstance(loop, ast.For) and receiver is not None and any(_is_bound_by(loop, part) for part in walk(receiver))
    )


def _is_bound_by(loop: ast.For, node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id in map(last_name, walk(loop.target))


def _calls_in(node: ast.AST) -> Iterator[ast.Call]:
    is_definition = isinstance(node, ast.FunctionDef | ast.ClassDef)
    return (part for part in (() if is_definition else walk(node)) if isinstance(part, ast.Call))


def _running(wanted: str, calls: list[Site]) -> list[Site]:
    """The calls that lead to an optimizer's `step`, or to `backward`."""

    def step(site: Site) -> list[Site | Mark]:
        return _run_by_call(site, wanted) if isinstance(site.node, ast.Call) else _run_by_function(site, wanted)

    return [call for call in calls if follow([call], step, lambda trail: trail.ends).ends]


@per_round(on_cycle=[])
def _run_by_function(function: Site, wanted: str) -> list[Site | Mark]:
    """The walk goes from function to function, since many calls lead to the same few."""
    found: dict[Site | Mark, None] = {}
    for call in (call for part in ast.iter_child_nodes(function.node) for call in _calls_in(part)):
        found.update(dict.fromkeys(_run_by_call(Site(function.module, call), wanted)))
        if Mark.END in found:
            return [Mark.END]
    return list(found)


def _run_by_call(site: Site, wanted: str) -> list[Site | Mark]:
    module, call = site
    assert isinstance(call, ast.Call)
    method = call.func if isinstance(call.func, ast.Attribute) else None
    if method and method.attr == "backward":
        return [Mark.END] * (wanted == "backward")
    functions = [invocation.function for invocation in possible_callees(module, call)]
    if method and method.attr == "step" and not functions:
        is_scheduler = "sched" in ast.unparse(method.value).lower() or schedulers_in(module, method.value)
        return [] if call.args or is_scheduler or wanted != "step" else [Mark.END]
    if method and not functions and not qualified_name(module, method) and method.attr != "train":
        functions = _methods_named(module.project, method.attr)
    return [*functions]


@per_round()
def _methods_named(project: Project, name: str) -> list[Site]:
    """A model is often made by a factory, which hides its class."""
    modules = project.modules_mentioning(name, lambda text: f"def {name}(" in text)
    return [Site(module, node) for module in modules for node in module.nodes(ast.FunctionDef) if node.name == name]


def steps_of(module: Module) -> Iterator[tuple[ast.Call, dict[Site, str]]]:
    """Each `scheduler.step()`. One that is told its epoch or a metric means what it did."""
    for call in module.calls("step"):
        if isinstance(call.func, ast.Attribute) and not call.args and not call.keywords:
            is_optimizer = "optim" in (last_name(call.func.value) or "") and "sched" not in ast.unparse(call.func)
            if not is_optimizer and (made := schedulers_in(module, call.func.value)):
                yield call, made
