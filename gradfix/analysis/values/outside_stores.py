"""Attributes that code other than their object's methods may set, by name or by reflection."""

import ast
import re

from gradfix.analysis.graph import class_of_context, origins
from gradfix.analysis.names import class_of_self
from gradfix.analysis.syntax import Module, Project, Site, argument, is_target, last_name, per_round


@per_round()
def is_set_from_outside(project: Project, name: str) -> bool:
    """Whether an attribute of this name may be stored other than through `self` or `ctx`."""
    for module in project.modules_mentioning(name):
        stores = module.stores(name)
        if not all(class_of_self(module, node.value) or class_of_context(module, node.value) for node in stores):
            return True
        # As in `type("Fine", (Base,), {"step": 0.5})`.
        tables = [argument(call, 2) for call in module.calls("type")]
        if any(getattr(key, "value", None) == name for table in tables for key in getattr(table, "keys", ())):
            return True
    for word in ("setattr", "__setattr__", "__dict__", "vars", "set_defaults", "parse_args", "exec"):
        for module in project.modules_mentioning(word):
            if any(_may_set(module, node, name) for node in module.mentions(word)):
                return True
    return False


def is_reconfigured(made: Site, name: str) -> bool:
    """Whether the object that a call makes is seen to get another value for an attribute."""
    modules = dict.fromkeys([made.module, *_modules_setting(made.project, name)])
    owners = [Site(module, store.value) for module in modules for store in module.stores(name)]
    calls = [(module, call) for module in modules for call in module.calls("setattr") if call.args]
    owners += [Site(module, call.args[0]) for module, call in calls if _may_set(module, call.func, name)]
    return any(made in origins(owner, True) for owner in owners if not class_of_self(*owner))


@per_round()
def _modules_setting(project: Project, name: str) -> list[Module]:
    return list(project.modules_mentioning(name, re.compile(rf"(?<!self)\.{name} *=[^=]|setattr\(.*{name}").search))


def _may_set(module: Module, mention: ast.AST, name: str) -> bool:
    call = module.call_of(mention)
    if call and last_name(mention) == "parse_args":
        return argument(call, 1, "namespace") is not None
    if call and last_name(mention) in ("setattr", "__setattr__"):
        key = argument(call, max(len(call.args) - 2, 0))
        return not isinstance(key, ast.Constant) or key.value == name
    if call and last_name(mention) == "set_defaults":
        return any(given.arg in (name, None) for given in call.keywords)
    if last_name(mention) == "exec":
        return call is not None and isinstance(mention, ast.Name)
    table = call or mention
    return is_target(table) or is_target(module.parent(table)) or module.attribute_of(table) == "update"
