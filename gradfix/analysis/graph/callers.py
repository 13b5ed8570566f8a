"""Where a value is used, and from that, where a function is called and what it is given."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from gradfix.analysis.graph.attributes import constructions, reads_of, wrapped_module
from gradfix.analysis.graph.callees import Invocation, callees
from gradfix.analysis.graph.walker import Mark, follow
from gradfix.analysis.names import (
    apply_references,
    class_of_method,
    files_that_may_use,
    is_much,
    modules_of_relatives,
    references,
    subclasses,
)
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Project,
    Site,
    assignment_targets,
    body_of,
    called_name,
    calls_at,
    default_of,
    has_unpacking,
    per_round,
    scope_of,
)

_RUN_BY_A_CALL = ("__init__", "__call__", "forward")


@per_round(on_cycle=())
def destinations(site: Site, through_returns: bool = False) -> tuple[Site, ...]:
    """The places that use a value for something other than storing it in a variable or on `self`."""
    trail = follow([site], partial(_next_places, through_returns))
    return (*trail.ends, *trail.lost)


def _next_places(through_returns: bool, site: Site) -> Sequence[Site | Mark]:
    module, node = site
    parent = module.parent(node)
    if isinstance(parent, ast.IfExp) and parent.test is not node:
        return [Site(module, parent)]
    if through_returns and isinstance(parent, ast.Return | ast.Lambda):
        calls = calls_of(Site(module, body_of(module, node)))
        return [caller.site for caller in calls] or [Mark.END]
    reads = [reads_of(Site(module, target)) for target in assignment_targets(module, node)]
    return [read for group in reads for read in group or ()] if reads and None not in reads else [Mark.END]


def calls_of(function: Site) -> Sequence[Invocation]:
    """The calls in sight of a function or lambda, unless it is too widely used for them to be read."""
    if not isinstance(function.node, ast.Lambda):
        return () if is_widely_used(function) else invocations(function)
    return [Invocation(module, call, function, 0) for module, call in calls_at(destinations(function))]


def calls_around(place: Site) -> list[Site]:
    """The same for the function in which a place stands."""
    function = place.module.function_of(place.node)
    return [call.site for call in calls_of(Site(place.module, function))] if function else []


@per_round(on_cycle=True)
def has_unseen_callers(function: Site) -> bool:
    """Whether a function may have other calls than those in sight. Calls from tests alone suggest as much."""
    calls = calls_of(function)
    if isinstance(function.node, ast.Lambda):
        return len(calls) < len(destinations(function))
    is_called = any(call.module is function.module or not call.module.path.name.startswith("test") for call in calls)
    return not is_called or _is_handed_on(function)


def _is_handed_on(function: Site) -> bool:
    """Whether a function, or the layer or Function that it is `forward` of, is an argument or an item somewhere."""
    cls = class_of_method(*function)
    if cls and getattr(function.node, "name", None) not in ("forward", "__call__"):
        return False
    owners = (cls, *subclasses(cls)) if cls else ()
    named = [use for owner in owners for use in apply_references(owner)] if cls else references(function)
    places = [place for use in named for place in destinations(use, True)]
    return any(_is_argument_or_item(*place) for place in (*places, *(instance_uses(cls) if cls else ())))


def _is_argument_or_item(module: Module, node: ast.AST) -> bool:
    if call := module.call_taking(node):
        return called_name(call) not in ("print", "isinstance")
    return isinstance(module.parent(node), ast.List | ast.Tuple | ast.Dict | ast.ListComp)


@per_round(on_cycle=())
def instance_uses(cls: Site) -> tuple[Site, ...]:
    """The places that are seen to use an instance of the class or of a subclass, other than as `self`."""
    return tuple(dict.fromkeys(use for owner in (cls, *subclasses(cls)) for use in _uses_of_own_instances(owner)))


@per_round(on_cycle=[])
def _uses_of_own_instances(cls: Site) -> list[Site]:
    def onward(place: Site) -> Sequence[Site | Mark]:
        module, node = place
        call = parent if isinstance(parent := module.parent(node), ast.Call) else module.call_of(parent)
        return destinations(Site(module, call), True) if call and wrapped_module(module, call) is node else [Mark.END]

    return follow([use for made in constructions(cls) for use in destinations(made, True)], onward, is_local=True).ends


def is_widely_used(function: Site) -> bool:
    """Whether so many files may use a function, or its class, that its callers are not worth reading."""
    module, node = class_of_method(*function) or function
    if not isinstance(node, FunctionNode | ast.ClassDef) or scope_of(module, node) is not module.tree:
        return False
    return _is_widely_imported(module, node.name)


@per_round(on_cycle=False)
def _is_widely_imported(module: Module, name: str) -> bool:
    return is_much(module.project, files_that_may_use(module, name))


@per_round(on_cycle=())
def invocations(function: Site) -> tuple[Invocation, ...]:
    """The calls of a function or method that are in sight. There may be others."""
    assert isinstance(function.node, FunctionNode)
    name, cls = function.node.name, class_of_method(*function)
    if not cls:
        callables = [place for use in references(function) for place in destinations(use)]
    else:
        words = (name, "apply") if name == "forward" else (name,)
        callables = [Site(module, node) for module in modules_of_relatives(cls) for node in module.attributes(*words)]
        for uses in (_class_uses(cls), *([_instance_uses_by_member(cls)] if _is_run_from_outside(function) else [])):
            members = [Site(module, module.parent(node)) for word in words for module, node in uses.get(word, ())]
            callables += [place for member in members for place in destinations(member, True)]
            callables += uses.get(None, ()) if name in _RUN_BY_A_CALL else ()
    calls = calls_at(dict.fromkeys(callables))
    return tuple(invocation for call in calls for invocation in callees(*call) if invocation.function == function)


def _is_run_from_outside(method: Site) -> bool:
    """Whether it may be called on an instance other than `self`. If not, the instances need not be followed."""
    name = getattr(method.node, "name", "")
    return name != "__init__" and (name in _RUN_BY_A_CALL or _is_read_from_outside(method.project, name))


@per_round()
def _is_read_from_outside(project: Project, name: str) -> bool:
    texts = map(project.text, project.mentioning(name))
    return any(text.count(f".{name}") > text.count(f"self.{name}") for text in texts)


@per_round(on_cycle={})
def _class_uses(cls: Site) -> dict[str | None, list[Site]]:
    return _by_member(use for owner in (cls, *subclasses(cls)) for use in references(owner))


@per_round(on_cycle={})
def _instance_uses_by_member(cls: Site) -> dict[str | None, list[Site]]:
    return _by_member(instance_uses(cls))


def _by_member(uses: Iterable[Site]) -> dict[str | None, list[Site]]:
    found = defaultdict(list)
    for use in uses:
        found[use.module.attribute_of(use.node)].append(use)
    return found


@per_round(on_cycle=())
def arguments_for(parameter: Site) -> tuple[Site, ...]:
    """What the calls in sight pass for a parameter: expressions, its default, or a `*` or `**` that may hide it."""
    module, node = parameter
    function = module.parent(module.parent(node))
    if not isinstance(function, FunctionNode | ast.Lambda) or not isinstance(node, ast.arg):
        return ()
    if node in (function.args.vararg, function.args.kwarg):
        return ()
    calls = (calls_of if isinstance(function, ast.Lambda) else invocations)(Site(module, function))
    default, found = default_of(function, node), []
    for candidate in calls:
        if value := candidate.argument_for(node):
            found.append(Site(candidate.module, value))
        elif has_unpacking(candidate.call):
            found += [Site(candidate.module, hidden) for hidden in _unpackings(candidate.call)]
        elif default:
            found.append(Site(module, default))
    return tuple(dict.fromkeys(found))


def _unpackings(call: ast.Call) -> list[ast.AST]:
    return [*(arg for arg in call.args if isinstance(arg, ast.Starred)), *(kw for kw in call.keywords if not kw.arg)]
