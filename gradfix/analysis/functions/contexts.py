"""Follows a Function's `ctx` through its methods, its subclasses and the helpers that are given it."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from gradfix.analysis.graph import destinations, follow, reads_of
from gradfix.analysis.memory import helpers_given
from gradfix.analysis.names import (
    AutogradFunction,
    autograd_function,
    autograd_functions,
    qualified_name,
    subclasses,
)
from gradfix.analysis.syntax import (
    Module,
    Site,
    calls_at,
    per_round,
    walk,
)


class Context(NamedTuple):
    """Each `ctx.name` that may touch the same context, and the places where that leaves the code in sight."""

    attributes: tuple[Site, ...]
    escapes: tuple[Site, ...]

    def named(self, *names: str) -> list[tuple[Module, ast.Attribute]]:
        return [(home, node) for home, node in self.attributes if type(node) is ast.Attribute and node.attr in names]


def saving_parameters(function: AutogradFunction) -> list[Site]:
    """The context parameters of `forward` and `setup_context`."""
    methods = (function.forward, function.setup_context)
    return [Site(method.module, method.context) for method in methods if method and method.context]


def with_subclasses(function: AutogradFunction) -> list[AutogradFunction]:
    return [function, *filter(None, map(autograd_function, subclasses(function.cls)))]


def context_calls(function: AutogradFunction, name: str) -> list[tuple[Module, ast.Call]]:
    """Each `ctx.name(...)` in `forward` and `setup_context`, and in the helpers that they call."""
    return calls_at(Site(*access) for access in context_from(saving_parameters(function)).named(name))


def context_from(start: list[Site], related: Callable[[Site], list[Site]] = lambda _: []) -> Context:
    """The context in these parameters, in those that it is passed to, and in those that are `related` to either."""
    parts = [_uses(parameter)[0] for parameter in follow(start, lambda site: [*_uses(site)[1], *related(site)]).steps]
    attributes = dict.fromkeys(site for part in parts for site in part.attributes)
    return Context(tuple(attributes), tuple(site for part in parts for site in part.escapes))


def is_adapter(function: AutogradFunction) -> bool:
    """Whether the Function only runs the methods of classes in the callable form."""
    return function.cls not in [user.cls for user in autograd_functions(function.module)]


@per_round(on_cycle=(Context((), ()), ()))
def _uses(parameter: Site) -> tuple[Context, tuple[Site, ...]]:
    """What one function does with the context, and the parameters to which it passes it."""
    attributes, escapes, passed = [], [], []
    for module, node in (place for use in reads_of(parameter) or () for place in destinations(use)):
        # In a legacy class, `self.helper()` passes the context on too.
        receivers = [receiver for _, receiver in helpers_given(module, node)]
        passed += receivers
        if module.attribute_of(node):
            attributes.append(Site(module, module.parent(node)))
        elif not receivers and not _is_only_inspected(module, node):
            escapes.append(Site(module, node))
    return Context(tuple(attributes), tuple(escapes)), tuple(passed)


def _is_only_inspected(module: Module, node: ast.AST) -> bool:
    if call := module.call_taking(node):
        is_builtin = (qualified_name(module, call.func) or "").startswith("builtins.")
        constants = [str(part.value) for part in walk(call) if isinstance(part, ast.Constant)]
        return is_builtin and not any("saved_" in constant for constant in constants)
    return isinstance(module.parent(node), ast.Compare | ast.Delete | ast.If | ast.IfExp | ast.FormattedValue)
