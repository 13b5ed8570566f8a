"""The rest of the call resolver: callables that were handed in, wrapped or left on a context."""

import ast

from gradfix.analysis.graph.attributes import class_of_context, classes_of
from gradfix.analysis.graph.callees import Invocation, callees
from gradfix.analysis.graph.origins import origins
from gradfix.analysis.names import class_of_method, find_member, is_class, qualified_name
from gradfix.analysis.syntax import FunctionNode, Module, Site, has_decorator, last_name, per_round


@per_round(on_cycle=())
def possible_callees(module: Module, call: ast.Call) -> tuple[Invocation, ...]:
    """`callees`, or failing those, the functions, lambdas and classes that reach the call as values."""
    if qualified_name(module, call.func):
        return ()
    if found := callees(module, call):
        return found
    found = _methods_of_kept_object(module, call)
    held = [value for origin in origins(Site(module, call.func)) for value in _handed_in(origin)]
    for function, implicit in (inner for value in held for inner in _unwrapped(value)):
        if isinstance(function.node, FunctionNode | ast.Lambda) and not class_of_method(*function):
            found += (Invocation(module, call, function, implicit),)
        elif is_class(function) and (init := find_member(function, "__init__")) and isinstance(init.node, FunctionNode):
            found += (Invocation(module, call, init, implicit + 1),)
    return found


def _methods_of_kept_object(module: Module, call: ast.Call) -> tuple[Invocation, ...]:
    """What `ctx.helper.method(...)` runs."""
    match call.func:
        case ast.Attribute(ast.Attribute(context) as owner, name) if class_of_context(module, context):
            made = origins(Site(module, owner), True)
            methods = filter(None, (find_member(cls, name) for value in made for cls in classes_of(value)))
            return tuple(
                Invocation(module, call, method, int(not has_decorator(method.node, "staticmethod")))
                for method in dict.fromkeys(methods)
                if isinstance(method.node, FunctionNode)
            )
    return ()


def _handed_in(origin: Site) -> tuple[Site, ...]:
    """What a parameter is given. A layer that a constructor takes is seldom a function, and is dear to follow."""
    function = origin.module.function_of(origin.node) if isinstance(origin.node, ast.arg) else None
    return origins(origin, True) if function and function.name != "__init__" else (origin,)


def _unwrapped(value: Site) -> list[tuple[Site, int]]:
    """The functions behind `partial(f, a)` or `TABLE[key]`, each with the number of arguments already given."""
    module, node = value
    match node:
        case ast.Call(func, [function, *given]) if last_name(func) == "partial":
            return [(origin, len(given)) for origin in origins(Site(module, function))]
        case ast.Subscript(table):
            tables = [(where, made) for where, made in origins(Site(module, table)) if isinstance(made, ast.Dict)]
            items = [Site(where, item) for where, table in tables for item in table.values]
            return [(origin, 0) for item in items for origin in origins(item)]
    return [(value, 0)]
