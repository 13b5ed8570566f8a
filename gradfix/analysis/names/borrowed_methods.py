"""Methods of a Function that are written outside it, in a mixin."""

import ast

from gradfix.analysis.names.classes import is_nn_module, own_member, subclasses
from gradfix.analysis.names.custom_functions import AutogradFunction, autograd_function
from gradfix.analysis.syntax import Module, Site


def mixin_users(module: Module, name: str) -> list[AutogradFunction]:
    """The Functions in other files that inherit from a plain class of this file that has the method."""
    classes = [Site(module, definition) for definition in module.nodes(ast.ClassDef)]
    plain = [site for site in classes if not autograd_function(site) and not is_nn_module(site)]
    users = [user for site in plain if own_member(site, name) for user in subclasses(site)]
    return [function for user in users if user.module is not module and (function := autograd_function(user))]
