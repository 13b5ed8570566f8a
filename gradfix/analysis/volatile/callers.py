"""The calls of a function, and what its conditions mean at each."""

import ast

from gradfix.analysis.graph import Invocation, callees, invocations
from gradfix.analysis.names import class_of_method, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    all_parameters,
    default_of,
    has_decorator,
    has_unpacking,
    positional_parameters,
    scope_of,
    visible_bindings,
)
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.volatile.conditions import Condition, translated
from gradfix.analysis.volatile.taint import Certainty, Taint
from gradfix.analysis.volatile.training import functions_named

# Stands for a function's own condition, where a caller has no way to write it.
_HIDDEN = Condition("", "", frozenset())


def calls_of(function: Site) -> dict[Invocation, bool]:
    """The calls in sight, each with whether it certainly means this function. Some are found by the name alone."""
    assert isinstance(function.node, FunctionNode)
    name = function.node.name
    found = {invocation: len(callees(invocation.module, invocation.call)) == 1 for invocation in invocations(function)}
    if name == "forward" or name.startswith("__") or isinstance(scope_of(*function), FunctionNode):
        return found
    implicit = int(bool(class_of_method(*function)) and not has_decorator(function.node, "staticmethod"))
    for module in function.project.modules_mentioning(name):
        for call in module.calls(name):
            if _may_mean(module, call, function) and _fits(call, function.node, implicit):
                found[Invocation(module, call, function, implicit)] = False
    return found


def _may_mean(module: Module, call: ast.Call, function: Site) -> bool:
    if callees(module, call) or qualified_name(module, call.func):
        return False
    if not isinstance(call.func, ast.Attribute):
        return not class_of_method(*function)
    is_library_method = values_of(module, call.func.value).seen_as(Kind.TENSOR, Kind.ARRAY, Kind.SEQUENCE, Kind.MAPPING)
    return bool(class_of_method(*function)) and not is_library_method


def _fits(call: ast.Call, function: FunctionNode, implicit: int) -> bool:
    if has_unpacking(call) or function.args.vararg or function.args.kwarg:
        return True
    positional = positional_parameters(function)[implicit:]
    names = {parameter.arg for parameter in all_parameters(function)}
    enough = len(call.args) + len(call.keywords) >= len(positional) - len(function.args.defaults)
    return enough and len(call.args) <= len(positional) and all(named.arg in names for named in call.keywords)


def is_only_candidate(function: Site) -> bool:
    assert isinstance(function.node, FunctionNode)
    return len(functions_named(function.project, function.node.name)) == 1


def seen_from(call: Invocation, result: Taint) -> Taint | None:
    """The function's volatile result, as this call gets it."""
    if not result.when:
        return result
    when = translated(result.when, call.module, lambda name: _passed_as(call, name))
    if when is False:
        return None
    taint = result.within(when if isinstance(when, Condition) else None, result.certainty)
    if when is None and not result.is_input:
        # The function's own condition governs this result, so a backward pass through it is no contradiction.
        return result.within(_HIDDEN, Certainty.FAINT)
    return taint if when else taint.doubted()


def _passed_as(call: Invocation, name: str) -> ast.expr | None:
    """The caller's code for a name in the function."""
    module, function = call.function
    assert isinstance(function, FunctionNode)
    bindings = visible_bindings(module, name, function.body[0])
    parameters = all_parameters(function)
    if not bindings or bindings[0].scope is not function:
        is_shared = module is call.module and bindings == visible_bindings(module, name, call.call)
        uses = [alias for alias in module.names(name) if module.contains(function, alias)]
        return uses[0] if is_shared and uses else None
    if len(bindings) > 1 or not isinstance(parameter := bindings[0].node, ast.arg):
        return None
    if call.implicit and parameter is parameters[0]:
        func = call.call.func
        return func.value if isinstance(func, ast.Attribute) and func.attr == function.name else func
    default = None if has_unpacking(call.call) else default_of(function, parameter)
    return call.argument_for(parameter) or (default if isinstance(default, ast.Constant) else None)
