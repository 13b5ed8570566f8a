"""Where an argument arrives: in which of the project's functions, as which parameter, and with which flags set."""

import ast

from gradfix.analysis.graph import Invocation, Slots, callees, classes_of, origins, position_in
from gradfix.analysis.memory.views import TENSOR_METHODS, library_name
from gradfix.analysis.names import class_of_method, find_member
from gradfix.analysis.syntax import (
    Fact,
    FunctionNode,
    Module,
    Site,
    all_parameters,
    bindings_in,
    default_of,
    has_decorator,
    has_unpacking,
    is_name,
    last_name,
    per_round,
    positional_parameters,
)


@per_round(on_cycle=())
def project_callees(module: Module, call: ast.Call) -> tuple[Invocation, ...]:
    """The project's functions and lambdas that a call may run, also one that was handed in or left on `ctx`."""
    if library_name(module, call):
        return ()
    if found := callees(module, call):
        return found
    found = _methods_of_kept_object(module, call)
    held = [each for holder in past_context(Site(module, call.func)) for x in origins(holder) for each in _handed_in(x)]
    for function, implicit in (each for value in held for each in _unwrapped(value)):
        if isinstance(function.node, FunctionNode | ast.Lambda) and not class_of_method(*function):
            found += (Invocation(module, call, function, implicit),)
    return found


def past_context(value: Site) -> list[Site]:
    """For `ctx.name`, the places in the class that store it; any other value stands for itself."""
    module, node = value
    if not isinstance(node, ast.Attribute) or not is_name(node.value, "ctx"):
        return [value]
    owner = module.enclosing(node, ast.ClassDef)
    stores = [each for each in module.attributes(node.attr) if isinstance(each.ctx, ast.Store)]
    return [Site(module, each) for each in stores if module.enclosing(each, ast.ClassDef) is owner] or [value]


def _methods_of_kept_object(module: Module, call: ast.Call) -> tuple[Invocation, ...]:
    """What `ctx.helper.method(...)` runs."""
    match call.func:
        case ast.Attribute(ast.Attribute(ast.Name("ctx")) as owner, name) if name not in TENSOR_METHODS:
            made = [each for store in past_context(Site(module, owner)) for each in origins(store, True)]
            methods = filter(None, (find_member(cls, name) for each in made for cls in classes_of(each)))
            return tuple(
                Invocation(module, call, each, int(not has_decorator(each.node, "staticmethod")))
                for each in dict.fromkeys(methods)
                if isinstance(each.node, FunctionNode)
            )
    return ()


def _unwrapped(value: Site) -> list[tuple[Site, int]]:
    """The functions behind `partial(f, a)` or `TABLE[key]`, each with the number of arguments already given."""
    module, node = value
    match node:
        case ast.Call(func, [function, *given]) if last_name(func) == "partial":
            return [(each, len(given)) for each in origins(Site(module, function))]
        case ast.Subscript(table):
            tables = [(where, each) for where, each in origins(Site(module, table)) if isinstance(each, ast.Dict)]
            return [(x, 0) for where, each in tables for item in each.values for x in origins(Site(where, item))]
    return [(value, 0)]


def _handed_in(origin: Site) -> tuple[Site, ...]:
    function = origin.module.function_of(origin.node) if isinstance(origin.node, ast.arg) else None
    return origins(origin, True) if function and function.name != "__init__" else (origin,)


def parameters_for(invocation: Invocation, value: ast.AST, slots: Slots) -> list[tuple[ast.arg, Slots]]:
    """The parameters that may receive what an argument holds in `slots`, and where it is in each."""
    function, call, parent = invocation.function.node, invocation.call, invocation.module.parent(value)
    assert isinstance(function, FunctionNode | ast.Lambda) and isinstance(value, ast.expr)
    if parameter := invocation.parameter_for(value):
        return [(parameter, slots)]
    if isinstance(parent, ast.keyword):
        return []
    is_spread = isinstance(parent, ast.Starred)
    first = position_in(call.args, parent if is_spread else value) or 0
    inner = slots[1:] if is_spread else slots
    named = positional_parameters(function)[invocation.implicit + first :]
    if is_spread and slots and isinstance(key := slots[0], int):
        named = named[key : key + 1]
    rest = [(function.args.vararg, (None, *inner))] if function.args.vararg else []
    return [*((each, inner) for each in named), *rest]


def settled_flags(invocation: Invocation) -> frozenset[Fact]:
    """The tests in a function that the call decides, by passing a constant such as `inplace=False`."""
    module, function = invocation.function
    assert isinstance(function, FunctionNode | ast.Lambda)
    found = []
    for each in all_parameters(function):
        default = None if has_unpacking(invocation.call) else default_of(function, each)
        value = invocation.argument_for(each) or default
        if isinstance(value, ast.Constant) and len(bindings_in(module, function, each.arg)) == 1:
            found += [(each.arg, bool(value.value)), (f"{each.arg} is None", value.value is None)]
    return frozenset(found)
