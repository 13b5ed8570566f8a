"""A tensor that reaches a helper on an object, such as `ctx` or `self`, and not as an argument."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import Invocation, possible_callees
from gradfix.analysis.memory.aliases import Alias, later_mentions
from gradfix.analysis.names import parameter_uses
from gradfix.analysis.syntax import FunctionNode, Module, Site, is_target, last_name, positional_parameters


def lent_aliases(alias: Alias) -> list[tuple[ast.Call, Alias]]:
    """After `ctx.name = tensor`, each `ctx.name` in a helper that gets `ctx`, unless either assigns it anew."""
    module, store = alias.site
    if not isinstance(store, ast.Attribute) or not is_target(store) or not isinstance(store.value, ast.Name):
        return []
    owners = later_mentions(module, store.value)
    if any(_assigns(module, each, store.attr) for each in owners):
        return []
    return [
        (helper.call, alias._replace(module=home, node=access, facts=frozenset()))
        for owner in owners
        for helper, parameter in _helpers_given(module, owner)
        for home, access in _accesses(helper.function.module, parameter, store.attr)
    ]


def _accesses(module: Module, parameter: ast.arg | None, name: str) -> Iterator[Site]:
    """Each `parameter.name` in a function, and in those that it hands the parameter on to."""
    holders = [(module, parameter)]
    for home, holder in holders:
        uses = parameter_uses(home, holder)
        if any(_assigns(home, each, name) for each in uses):
            continue
        yield from (Site(home, home.parent(each)) for each in uses if home.attribute_of(each) == name)
        onward = [(helper.function.module, given) for each in uses for helper, given in _helpers_given(home, each)]
        holders += [each for each in dict.fromkeys(onward) if each not in holders]


def _assigns(module: Module, owner: ast.expr, name: str) -> bool:
    access = module.parent(owner)
    is_update = isinstance(module.parent(access), ast.AugAssign)
    return module.attribute_of(owner) == name and is_target(access) and not is_update


def _helpers_given(module: Module, owner: ast.expr) -> Iterator[tuple[Invocation, ast.arg | None]]:
    """The functions that get an object, as an argument or as their `self`, each with the parameter that it becomes."""
    if call := module.call_taking(owner):
        yield from ((each, each.parameter_for(owner)) for each in possible_callees(module, call))
    elif module.attribute_of(owner) and (call := module.call_of(module.parent(owner))):
        for each in possible_callees(module, call):
            method = each.function.node
            if each.implicit and isinstance(method, FunctionNode) and method.name == last_name(call.func):
                yield each, next(iter(positional_parameters(method)), None)
