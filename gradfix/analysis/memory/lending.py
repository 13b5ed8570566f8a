"""A tensor that reaches a helper on an object, such as `ctx` or `self`, and not as an argument."""

import ast
from collections.abc import Iterator

from gradfix.analysis.calls import Invocation
from gradfix.analysis.functions import parameter_uses
from gradfix.analysis.memory.aliases import Alias, is_target, later_mentions
from gradfix.analysis.memory.passing import project_callees
from gradfix.analysis.module import Module
from gradfix.analysis.tree import FunctionNode, last_name, positional_parameters


def lent_aliases(alias: Alias) -> list[tuple[ast.Call, Alias]]:
    """After `ctx.name = tensor`, each `ctx.name` in a helper that gets `ctx`, unless either assigns it anew."""
    module, store = alias.site
    if not isinstance(store, ast.Attribute) or not is_target(store) or not isinstance(store.value, ast.Name):
        return []
    owners, found = later_mentions(module, store.value), []
    if any(_assigns(module, each, store.attr) for each in owners):
        return []
    for helper, parameter in (each for owner in owners for each in _helpers_given(module, owner)):
        home = helper.function.module
        uses = [each for each in parameter_uses(home, parameter) if home.attribute_of(each) == store.attr]
        if not any(_assigns(home, each, store.attr) for each in uses):
            lent = alias._replace(module=home, facts=frozenset())
            found += [(helper.call, lent.at(home.parent(each))) for each in uses]
    return found


def _assigns(module: Module, owner: ast.expr, name: str) -> bool:
    access = module.parent(owner)
    is_update = isinstance(module.parent(access), ast.AugAssign)
    return module.attribute_of(owner) == name and is_target(access) and not is_update


def _helpers_given(module: Module, owner: ast.expr) -> Iterator[tuple[Invocation, ast.arg | None]]:
    """The functions that get an object, as an argument or as their `self`, each with the parameter that it becomes."""
    if call := module.call_taking(owner):
        yield from ((each, each.parameter_for(owner)) for each in project_callees(module, call))
    elif module.attribute_of(owner) and (call := module.call_of(module.parent(owner))):
        for each in project_callees(module, call):
            method = each.function.node
            if each.implicit and isinstance(method, FunctionNode) and method.name == last_name(call.func):
                yield each, next(iter(positional_parameters(method)), None)
