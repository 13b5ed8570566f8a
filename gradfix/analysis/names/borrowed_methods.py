"""Methods of a Function that are written outside it: in a mixin, or as a plain function."""

import ast

from gradfix.analysis.names.classes import find_member, is_nn_module, own_member, subclasses
from gradfix.analysis.names.custom_functions import AutogradFunction, Method, autograd_function
from gradfix.analysis.names.symbols import meaning
from gradfix.analysis.syntax import Module, Site, assigned_value, is_name, positional_parameters


def mixin_users(module: Module, name: str) -> list[AutogradFunction]:
    """The Functions in other files that inherit from a plain class of this file that has the method."""
    classes = [Site(module, definition) for definition in module.nodes(ast.ClassDef)]
    plain = [site for site in classes if not autograd_function(site) and not is_nn_module(site)]
    users = [user for site in plain if own_member(site, name) for user in subclasses(site)]
    return [function for user in users if user.module is not module and (function := autograd_function(user))]


def assigned_backward(function: AutogradFunction) -> tuple[ast.AST, Method] | None:
    """For `backward = staticmethod(fn)` in the class: that name, and `fn`."""
    member = own_member(function.cls, "backward")
    value = assigned_value(*member) if member else None
    while isinstance(value, ast.Call) and len(value.args) == 1 and not is_name(value.func, "classmethod"):
        value = value.args[0]
    found = meaning(function.module, value) if value else None
    if not member or not isinstance(found, Site) or not isinstance(found.node, ast.FunctionDef):
        return None
    parameters = positional_parameters(found.node)
    return member.node, Method(found.module, found.node, None, next(iter(parameters), None), tuple(parameters[1:]))


def assigned_entry_point(function: AutogradFunction) -> str | None:
    """`forward` or `backward`, if the class gets it by an assignment."""
    members = {name: find_member(function.cls, name) for name in ("forward", "backward")}
    return next((name for name, site in members.items() if site and isinstance(site.node, ast.Name)), None)
