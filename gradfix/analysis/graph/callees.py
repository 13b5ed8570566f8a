"""The one call resolver: which of the project's functions a call runs."""

import ast
from typing import NamedTuple

from gradfix.analysis.graph.attributes import classes_of, held_values, returned_values
from gradfix.analysis.graph.containers import Slots, position_in
from gradfix.analysis.names import (
    AutogradFunction,
    autograd_function,
    class_of_method,
    classes_meant,
    find_member,
    is_class,
    is_nn_module,
    is_super_call,
)
from gradfix.analysis.syntax import (
    Fact,
    FunctionNode,
    Module,
    Site,
    all_parameters,
    argument,
    bindings_in,
    contradict,
    default_of,
    facts_at,
    has_decorator,
    has_unpacking,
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

    @property
    def site(self) -> Site:
        return Site(self.module, self.call)

    @property
    def definition(self) -> FunctionNode | ast.Lambda:
        assert isinstance(self.function.node, FunctionNode | ast.Lambda)
        return self.function.node

    @property
    def name(self) -> str:
        return getattr(self.function.node, "name", "")

    def argument_for(self, parameter: ast.arg) -> ast.expr | None:
        positional = positional_parameters(self.definition)[self.implicit :]
        return argument(self.call, positional.index(parameter) if parameter in positional else None, parameter.arg)

    def parameter_for(self, value: ast.AST) -> ast.arg | None:
        parameters = [*positional_parameters(self.definition)[self.implicit :], *self.definition.args.kwonlyargs]
        return next((parameter for parameter in parameters if self.argument_for(parameter) is value), None)


@per_round(on_cycle=())
def callees(module: Module, call: ast.Call) -> tuple[Invocation, ...]:
    """The project's functions that a call may run. Calling a class runs `__init__`; calling a Module, `forward`."""
    func = call.func
    applied = applications_through(module, call, Site(module, func))
    found: list[tuple[Site | None, bool]] = []
    if isinstance(func, ast.Attribute) and is_super_call(func.value):
        owner = module.enclosing(call, ast.ClassDef)
        found.append((find_member(Site(module, owner), func.attr, skip_own=True) if owner else None, True))
    elif isinstance(func, ast.Attribute):
        found += [(find_member(cls, func.attr), False) for cls in classes_meant(module, func.value)]
    for origin in held_values(Site(module, func)):
        if is_class(origin):
            found.append((find_member(origin, "__init__"), True))
        elif not any(origin == known for known, _ in found):
            found.append((origin, True))
    for cls in classes_of(Site(module, func)):
        if not any(invocation.applies and invocation.applies.cls == cls for invocation in applied):
            method = find_member(cls, "__call__") or (find_member(cls, "forward") if is_nn_module(cls) else None)
            found.append((method, True))
    return tuple(applied) + tuple(
        Invocation(module, call, function, _implicit_parameters(function, on_instance))
        for function, on_instance in dict.fromkeys(found)
        if function and isinstance(function.node, FunctionNode)
    )


def applications_through(module: Module, call: ast.Call, callee: Site) -> list[Invocation]:
    """The Functions that the call runs if it calls `callee`: `F.apply`, an alias of that, or an instance."""
    instances = [function for cls in classes_of(callee) if (function := autograd_function(cls))]
    found = [instance for instance in instances if instance.adapter or not find_member(instance.cls, "__call__")]
    for where, node in held_values(callee):
        if isinstance(node, ast.Attribute) and node.attr == "apply":
            owner = Site(where, node.value)
            found += filter(None, map(autograd_function, (*held_values(owner), *classes_of(owner))))
    forwards = [(function.forward, function) for function in dict.fromkeys(found) if function.forward]
    return [Invocation(module, call, forward.site, forward.implicit, function) for forward, function in forwards]


def _implicit_parameters(function: Site, on_instance: bool) -> int:
    assert isinstance(function.node, FunctionNode)
    if not class_of_method(*function) or has_decorator(function.node, "staticmethod"):
        return 0
    return int(on_instance or has_decorator(function.node, "classmethod"))


def parameters_for(invocation: Invocation, value: ast.AST, slots: Slots) -> list[tuple[ast.arg, Slots]]:
    """The parameters that may receive what an argument holds in `slots`, and where it is in each."""
    function, call, parent = invocation.definition, invocation.call, invocation.module.parent(value)
    assert isinstance(value, ast.expr)
    if parameter := invocation.parameter_for(value):
        return [(parameter, slots)]
    if isinstance(parent, ast.keyword):
        return []
    given, is_spread = (parent, True) if isinstance(parent, ast.Starred) else (value, False)
    before_rest = len(positional_parameters(function)) - invocation.implicit
    if (first := position_in(call.args, given)) is None:
        # After a `*`, an argument comes no earlier than the required parameters that are left for it.
        later = call.args[call.args.index(given) :]
        is_counted = not call.keywords and not any(isinstance(argument, ast.Starred) for argument in later)
        first = max(before_rest - len(function.args.defaults) - len(later), 0) if is_counted else 0
    inner = slots[1:] if is_spread else slots
    named = positional_parameters(function)[invocation.implicit + first :]
    if is_spread and slots and isinstance(key := slots[0], int):
        named = named[key : key + 1]
    elif not is_spread and not function.args.defaults and not function.args.vararg and first:
        named = named[:1]
    in_rest = None if is_spread or position_in(call.args, given) is None else first - before_rest
    rest = [(function.args.vararg, (in_rest, *inner))] if function.args.vararg else []
    return [*((other, inner) for other in named), *rest]


def settled_flags(invocation: Invocation) -> frozenset[Fact]:
    """The tests in a function that the call decides, by passing a constant such as `inplace=False`."""
    module, function = invocation.function.module, invocation.definition
    found = []
    for parameter in all_parameters(function):
        default = None if has_unpacking(invocation.call) else default_of(function, parameter)
        value = invocation.argument_for(parameter) or default
        if isinstance(value, ast.Constant) and len(bindings_in(module, function, parameter.arg)) == 1:
            found += [(parameter.arg, bool(value.value)), (f"{parameter.arg} is None", value.value is None)]
    return frozenset(found)


def results_of(invocation: Invocation) -> list[Site]:
    """What the function may return to this call, which rules out some branches by the flags that it passes."""
    values = returned_values(invocation.function)
    flags = settled_flags(invocation) if len(values) > 1 else None
    return [value for value in values if not flags or not contradict(facts_at(*value), flags)]
