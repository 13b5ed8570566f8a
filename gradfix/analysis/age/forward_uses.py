"""Follows a value forwards, also into the project's functions."""

import ast

from gradfix.analysis.graph import Invocation, callees, origins
from gradfix.analysis.names import find_member, is_class
from gradfix.analysis.syntax import FunctionNode, Module, Site, binding_of, reaching, uses_of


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


def reads_of_container(module: Module, container: ast.expr) -> list[Site]:
    """The reads of a local variable whose list or dictionary is being changed."""
    bindings = reaching(module, container) if isinstance(container, ast.Name) else ()
    return [Site(module, each) for binding in bindings for each in uses_of(module, binding)]


def _constructors_handed_in(module: Module, call: ast.Call) -> list[Invocation]:
    """What `block(width)` runs, where `block` is a parameter that is given classes."""
    if not isinstance(call.func, ast.Name):
        return []
    found = [find_member(each, "__init__") for each in origins(Site(module, call.func), True) if is_class(each)]
    return [Invocation(module, call, each, 1) for each in found if each and isinstance(each.node, FunctionNode)]


def reads_in_callees(site: Site) -> list[Site]:
    """Where the project's functions read an argument; nothing if `site` is not passed to one."""
    module, node = site
    call = receiving_call(module, node)
    if not call or not isinstance(node, ast.expr):
        return []
    called = callees(module, call) or _constructors_handed_in(module, call)
    parameters = [(each.function.module, each.parameter_for(node)) for each in called]
    return [read for where, parameter in parameters if parameter for read in reads_of_variable(where, parameter)]
