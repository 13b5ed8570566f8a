"""Follows a value forwards, also into the project's functions."""

import ast

from gradfix.analysis.calls import callees
from gradfix.analysis.flow import uses_of
from gradfix.analysis.module import Module, Site
from gradfix.analysis.scopes import binding_of


def receiving_call(module: Module, node: ast.AST) -> ast.Call | None:
    """The call that has `node` as an argument."""
    parent = module.parent(node)
    if isinstance(parent, ast.keyword):
        parent = module.parent(parent)
    return parent if isinstance(parent, ast.Call) and parent.func is not node else None


def reads_of_variable(module: Module, binder: ast.AST) -> list[Site]:
    """The reads, in this file, of what a parameter or an assigned name is given."""
    binding = binding_of(module, binder)
    return [Site(module, each) for each in uses_of(module, binding)] if binding else []


def reads_in_callees(site: Site) -> list[Site]:
    """Where the project's functions read an argument; nothing if `site` is not passed to one."""
    module, node = site
    call = receiving_call(module, node)
    if not call or not isinstance(node, ast.expr):
        return []
    parameters = [(each.function.module, each.parameter_for(node)) for each in callees(module, call)]
    return [read for where, parameter in parameters if parameter for read in reads_of_variable(where, parameter)]
