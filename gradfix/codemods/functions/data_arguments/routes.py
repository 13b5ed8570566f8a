"""Follows a `.data` to the Functions that get it."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from gradfix.analysis.gradients import CUTS
from gradfix.analysis.graph import Invocation, applications_through, callees, comes_from, follow, origins, reads_of
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, assignment_targets, is_name, uses_after
from gradfix.analysis.torch_ops import has_inplace_name


class Pass(NamedTuple):
    application: Invocation
    argument: ast.expr


@dataclass
class Route:
    """With `has_other_uses`, more than these calls would notice if `.data` were dropped."""

    passes: list[Pass] = field(default_factory=list)
    has_other_uses: bool = False


def route_of(module: Module, data: ast.Attribute) -> Route:
    route = Route()
    if isinstance(data.ctx, ast.Load) and not is_name(data.value, "self"):
        trail = follow([Site(module, data)], lambda site: _in_wrappers(site) or _next(site, route))
        route.has_other_uses |= not trail.is_complete
    return route


def _call_given(site: Site) -> ast.Call | None:
    module, node = site
    call = module.call_taking(node)
    return call if call and not qualified_name(module, call.func) else None


def _in_wrappers(site: Site) -> list[Site]:
    """The uses of the parameter that gets the value, in the project's own functions."""
    module, node = site
    call = _call_given(site)
    if not call or not isinstance(node, ast.expr):
        return []
    lambdas = [origin for origin in origins(Site(module, call.func)) if isinstance(origin.node, ast.Lambda)]
    called = [*callees(module, call), *(Invocation(module, call, place, 0) for place in lambdas)]
    if any(callee.applies for callee in called):
        return []
    parameters = [(callee.function.module, callee.parameter_for(node)) for callee in called]
    return [Site(where, use) for where, parameter in parameters for use in uses_after(where, parameter)]


def _next(site: Site, route: Route) -> list[Site]:
    module, node = site
    parent = module.parent(node)
    if (call := _call_given(site)) and isinstance(node, ast.expr):
        applications = [callee for callee in callees(module, call) if callee.applies]
        handed, is_only_them = ([], True) if applications else _handed_applications(module, call)
        route.passes += [Pass(application, node) for application in (*applications, *handed)]
        route.has_other_uses |= not is_only_them
        return []
    if targets := assignment_targets(module, node):
        route.has_other_uses |= not all(isinstance(target, ast.Name) for target in targets)
        return [read for target in targets for read in reads_of(Site(module, target)) or ()]
    if isinstance(parent, ast.Attribute):
        route.has_other_uses |= parent.attr in ("numpy", "grad", "requires_grad") or has_inplace_name(parent.attr)
        return [] if parent.attr in CUTS or parent.attr == "numpy" else [Site(module, parent)]
    if _carries(module, parent, node):
        return [Site(module, parent)]
    route.has_other_uses |= not isinstance(parent, ast.Compare)
    return []


def _handed_applications(module: Module, call: ast.Call) -> tuple[list[Invocation], bool]:
    """Each `F.apply` that reaches the call as an argument, a default or an entry, and whether nothing else does."""
    trail = comes_from(Site(module, call.func))
    applies = [end.site for end in trail.ends if getattr(end.node, "attr", None) == "apply" and not end.slots]
    found = [application for apply in applies for application in applications_through(module, call, apply)]
    return found, trail.is_complete and 0 < len(found) == len(trail.ends)


def _carries(module: Module, parent: ast.AST, node: ast.AST) -> bool:
    if isinstance(parent, ast.List | ast.Tuple | ast.ListComp | ast.GeneratorExp):
        return isinstance(module.parent(parent), ast.Starred)
    if isinstance(parent, ast.Subscript):
        return parent.value is node and isinstance(parent.ctx, ast.Load)
    return bool(module.call_of(node)) or isinstance(parent, ast.BinOp | ast.UnaryOp | ast.IfExp | ast.Starred)
