"""The one call resolver: which of the project's functions a call runs."""

import ast
from typing import NamedTuple

from gradfix.analysis.graph.attributes import classes_of, held_values
from gradfix.analysis.names import (
    AutogradFunction,
    autograd_function,
    class_of_method,
    find_member,
    is_class,
    is_nn_module,
    is_super_call,
    meanings,
)
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    has_decorator,
    per_round,
    positional_parameters,
)


class Invocation(NamedTuple):
    """A call of a project's function. `implicit` leading parameters, such as `self`, are not written in the call.

    `applies` is set when autograd runs the function as that Function's `forward`.
    """

    module: Module
    call: ast.Call
    function: Site
    implicit: int
    applies: AutogradFunction | None = None

    def argument_for(self, parameter: ast.arg) -> ast.expr | None:
        assert isinstance(self.function.node, FunctionNode | ast.Lambda)
        positional = positional_parameters(self.function.node)[self.implicit :]
        return argument(self.call, positional.index(parameter) if parameter in positional else None, parameter.arg)

    def parameter_for(self, value: ast.expr) -> ast.arg | None:
        assert isinstance(self.function.node, FunctionNode | ast.Lambda)
        parameters = [*positional_parameters(self.function.node)[self.implicit :], *self.function.node.args.kwonlyargs]
        return next((each for each in parameters if self.argument_for(each) is value), None)


@per_round(on_cycle=())
def callees(module: Module, call: ast.Call) -> tuple[Invocation, ...]:
    """The project's functions that a call may run. Calling a class runs `__init__`; calling a Module, `forward`."""
    func = call.func
    applied = [each for function in _applied_functions(module, func) if (each := _application(module, call, function))]
    found: list[tuple[Site | None, bool]] = []
    if isinstance(func, ast.Attribute) and is_super_call(func.value):
        owner = module.enclosing(call, ast.ClassDef)
        found.append((find_member(Site(module, owner), func.attr, skip_own=True) if owner else None, True))
    elif isinstance(func, ast.Attribute) and (
        owners := [each for each in meanings(module, func.value) if is_class(each)]
    ):
        found += [(find_member(each, func.attr), False) for each in owners if isinstance(each, Site)]
    for origin in held_values(Site(module, func)):
        if is_class(origin):
            found.append((find_member(origin, "__init__"), True))
        elif not any(origin == known for known, _ in found):
            found.append((origin, True))
    for cls in classes_of(Site(module, func)):
        if not any(each.applies and each.applies.cls == cls for each in applied):
            found.append(
                (find_member(cls, "__call__") or (find_member(cls, "forward") if is_nn_module(cls) else None), True)
            )
    return tuple(applied) + tuple(
        Invocation(module, call, function, _implicit_parameters(function, on_instance))
        for function, on_instance in dict.fromkeys(found)
        if function and isinstance(function.node, FunctionNode)
    )


def _applied_functions(module: Module, func: ast.expr) -> list[AutogradFunction]:
    """The Functions that calling `func` runs: it is `F.apply`, an alias of that, or an instance."""
    instances = [function for cls in classes_of(Site(module, func)) if (function := autograd_function(cls))]
    found = [each for each in instances if each.adapter or not find_member(each.cls, "__call__")]
    for where, node in held_values(Site(module, func)):
        if isinstance(node, ast.Attribute) and node.attr == "apply":
            owner = Site(where, node.value)
            found += filter(None, map(autograd_function, (*held_values(owner), *classes_of(owner))))
    return list(dict.fromkeys(found))


def _application(module: Module, call: ast.Call, function: AutogradFunction) -> Invocation | None:
    forward = function.forward
    if not forward:
        return None
    implicit = len(positional_parameters(forward.node)) - len(forward.parameters)
    return Invocation(module, call, forward.site, implicit, function)


def _implicit_parameters(function: Site, on_instance: bool) -> int:
    assert isinstance(function.node, FunctionNode)
    if not class_of_method(*function) or has_decorator(function.node, "staticmethod"):
        return 0
    return int(on_instance or has_decorator(function.node, "classmethod"))
