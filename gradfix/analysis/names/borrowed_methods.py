"""Methods of a Function that are written outside it: in a mixin, or as a plain function."""

import ast

from gradfix.analysis.names.classes import find_member, is_nn_module, own_member, subclasses
from gradfix.analysis.names.custom_functions import AutogradFunction, Method, autograd_function
from gradfix.analysis.names.symbols import meaning
from gradfix.analysis.syntax import Module, Site, assigned_value, is_name, positional_parameters


def mixin_users(module: Module, name: str) -> list[AutogradFunction]:
    """The Functions in other files that inherit from a plain class of this file that has the method."""
    classes = [Site(module, each) for each in module.nodes(ast.ClassDef)]
    plain = [each for each in classes if not autograd_function(each) and not is_nn_module(each)]
    users = [user for each in plain if own_member(each, name) for user in subclasses(each)]
    return [function for each in users if each.module is not module and (function := autograd_function(each))]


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
    return next((name for name, each in members.items() if each and isinstance(each.node, ast.Name)), None)
