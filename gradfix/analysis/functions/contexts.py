"""Follows a Function's `ctx` through its methods, its subclasses and the helpers that are given it."""

import ast
from typing import NamedTuple

from gradfix.analysis.graph import arguments_for, callees, destinations, follow, origins
from gradfix.analysis.names import (
    AutogradFunction,
    autograd_function,
    autograd_functions,
    class_of_method,
    find_member,
    function_of_method,
    parameter_uses,
    qualified_name,
    subclasses,
)
from gradfix.analysis.syntax import FunctionNode, Module, Site, has_decorator, per_round, positional_parameters, walk


class Context(NamedTuple):
    """Each `ctx.name` that may touch the same context, and the places where that leaves the code in sight."""

    attributes: tuple[Site, ...]
    escapes: tuple[Site, ...]

    def named(self, *names: str) -> list[tuple[Module, ast.Attribute]]:
        return [
            (module, node) for module, node in self.attributes if isinstance(node, ast.Attribute) and node.attr in names
        ]


def saving_parameters(function: AutogradFunction) -> list[Site]:
    """The context parameters of `forward` and `setup_context`."""
    methods = (function.forward, function.setup_context)
    return [Site(method.module, method.context) for method in methods if method and method.context]


def reading_parameters(function: AutogradFunction, name: str) -> list[Site]:
    """The context parameter of `backward` or of `jvp`."""
    if name == "backward":
        method = function.backward
        return [Site(method.module, method.context)] if method and method.context else []
    member = find_member(function.cls, name)
    if not member or not isinstance(member.node, FunctionNode):
        return []
    parameters = positional_parameters(member.node)[has_decorator(member.node, "classmethod") :]
    return [Site(member.module, parameter) for parameter in parameters[:1]]


def with_subclasses(function: AutogradFunction) -> list[AutogradFunction]:
    return [function, *filter(None, map(autograd_function, subclasses(function.cls)))]


def context_from(parameters: list[Site]) -> Context:
    """What these parameters' functions, and the helpers they call, do with the context."""
    return _joined(_closure(parameters, None))


def shared_context(parameter: Site, reader: str) -> Context:
    """The same for all the code that must agree with this parameter's function on what is saved for `reader`."""
    return _joined(_closure([parameter], reader))


def _joined(parameters: list[Site]) -> Context:
    parts = [_uses(parameter)[0] for parameter in parameters]
    attributes = dict.fromkeys(site for part in parts for site in part.attributes)
    return Context(tuple(attributes), tuple(site for part in parts for site in part.escapes))


def _closure(start: list[Site], reader: str | None) -> list[Site]:
    def linked(parameter: Site) -> list[Site]:
        return [*_uses(parameter)[1], *(_givers(parameter) + _partners(parameter, reader) if reader else ())]

    return list(follow(start, linked).steps)


def _givers(parameter: Site) -> list[Site]:
    """The parameters whose value is passed on to this one."""
    given = [origin for value in arguments_for(parameter) for origin in origins(value)]
    return [site for site in given if isinstance(site.node, ast.arg) and not _is_adapter_parameter(site)]


def _is_adapter_parameter(parameter: Site) -> bool:
    function = _function_of(parameter)
    return function is not None and is_adapter(function)


def is_adapter(function: AutogradFunction) -> bool:
    """Whether the Function only runs the methods of classes in the callable form."""
    return function.cls not in [user.cls for user in autograd_functions(function.module)]


def _function_of(parameter: Site) -> AutogradFunction | None:
    module, node = parameter
    return function_of_method(Site(module, module.parent(module.parent(node))))


def _partners(parameter: Site, reader: str) -> list[Site]:
    """The other methods' contexts, in each class that runs this parameter's method."""
    function = _function_of(parameter)
    family = with_subclasses(function) if function else []
    groups = [saving_parameters(relative) + reading_parameters(relative, reader) for relative in family]
    return [site for group in groups if parameter in group for site in group]


@per_round(on_cycle=(Context((), ()), ()))
def _uses(parameter: Site) -> tuple[Context, tuple[Site, ...]]:
    """What one function does with the context, and the parameters to which it passes it."""
    assert isinstance(parameter.node, ast.arg)
    uses = parameter_uses(parameter.module, parameter.node)
    attributes, escapes, passed = [], [], []
    for module, node in (place for use in uses for place in destinations(Site(parameter.module, use))):
        parent = module.parent(node)
        if isinstance(parent, ast.Attribute):
            attributes.append(Site(module, parent))
            passed += _self_of_helper(module, parent)
        elif receivers := _receivers(module, node):
            passed += receivers
        elif not _is_only_inspected(module, node):
            escapes.append(Site(module, node))
    return Context(tuple(attributes), tuple(escapes)), tuple(passed)


def _self_of_helper(module: Module, attribute: ast.Attribute) -> list[Site]:
    """In a legacy class, `self.helper()` passes the context on."""
    method = module.function_of(attribute)
    cls = class_of_method(module, method) if method and module.call_of(attribute) else None
    helper = find_member(cls, attribute.attr) if cls else None
    if not helper or not isinstance(helper.node, FunctionNode) or helper.node.decorator_list:
        return []
    return [Site(helper.module, parameter) for parameter in positional_parameters(helper.node)[:1]]


def _receivers(module: Module, node: ast.AST) -> list[Site]:
    call = module.call_taking(node)
    if not call or not isinstance(node, ast.expr):
        return []
    found = [(callee.function.module, callee.parameter_for(node)) for callee in callees(module, call)]
    return [Site(where, parameter) for where, parameter in found if parameter]


def _is_only_inspected(module: Module, node: ast.AST) -> bool:
    if call := module.call_taking(node):
        is_builtin = (qualified_name(module, call.func) or "").startswith("builtins.")
        return is_builtin and not any(
            "saved_" in str(getattr(part, "value", "")) for part in walk(call) if isinstance(part, ast.Constant)
        )
    return isinstance(module.parent(node), ast.Compare | ast.Delete | ast.If | ast.IfExp | ast.FormattedValue)
