"""A tensor that reaches a helper on an object, such as `ctx` or `self`, and not as an argument."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import Invocation, follow, possible_callees, reads_of
from gradfix.analysis.memory.aliases import Alias, later_mentions
from gradfix.analysis.syntax import Module, Site, is_target, positional_parameters


def lent_aliases(alias: Alias) -> list[tuple[ast.Call, Alias]]:
    """After `ctx.name = tensor`, each `ctx.name` in a helper that gets `ctx`, unless either assigns it anew."""
    module, store = alias.site
    if not isinstance(store, ast.Attribute) or not is_target(store) or not isinstance(store.value, ast.Name):
        return []
    owners = later_mentions(module, store.value)
    if any(_assigns(module, owner, store.attr) for owner in owners):
        return []
    return [
        (helper.call, alias._replace(module=home, node=access, facts=frozenset()))
        for owner in owners
        for helper, parameter in helpers_given(module, owner)
        for home, access in _accesses(parameter, store.attr)
    ]


def _accesses(helper: Site, name: str) -> list[Site]:
    """Each `parameter.name` in a function, and in those that it hands the parameter on to."""

    def reads(parameter: Site) -> list[Site]:
        uses = reads_of(parameter) or []
        return [] if any(_assigns(*use, name) for use in uses) else uses

    holders = follow([helper], lambda holder: [given for use in reads(holder) for _, given in helpers_given(*use)])
    uses = [use for parameter in holders.steps for use in reads(parameter)]
    return [Site(module, module.parent(use)) for module, use in uses if module.attribute_of(use) == name]


def _assigns(module: Module, owner: ast.AST, name: str) -> bool:
    access = module.parent(owner)
    return module.attribute_of(owner) == name and is_target(access) and not module.update_of(access)


def helpers_given(module: Module, owner: ast.AST) -> Iterator[tuple[Invocation, Site]]:
    """The functions that get an object, as an argument or as their `self`, each with the parameter that it becomes."""
    if call := module.call_taking(owner):
        for helper in possible_callees(module, call):
            if parameter := helper.parameter_for(owner):
                yield helper, Site(helper.function.module, parameter)
    elif (name := module.attribute_of(owner)) and (call := module.method_call(owner, name)):
        for helper in possible_callees(module, call):
            if helper.implicit and helper.name == name and (parameters := positional_parameters(helper.definition)):
                yield helper, Site(helper.function.module, parameters[0])
