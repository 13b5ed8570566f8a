"""GF111."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import (
    LIST,
    NONE,
    SINGLE,
    class_uses,
    input_name,
    inputs_of,
    is_tuple_length,
    may_run_backward,
    result_lengths,
    users_of_backward,
)
from gradfix.analysis.graph import invocations
from gradfix.analysis.names import AutogradFunction, Method, autograd_functions, class_of_self
from gradfix.analysis.syntax import Module, Site, argument, is_none, last_name
from gradfix.codemods.functions._gradient_faults import Fault, Problem, gradient_faults, is_no_tensor_input
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import Operand, replace
from gradfix.rewrite.lists import list_to_tuple, set_elements
from gradfix.rewrite.statements import replace_statement


@rule("GF111", "gradient-count", triggers=("def backward", "def vjp"), turn=Turn.LATE)
def gradient_count(module: Module) -> Iterator[Diagnostic]:
    """`backward` does not return one gradient for each argument of `apply`.

    Autograd wants a tuple with an item for every argument that the call passes, and `None` for those that are no
    tensors. Too few items, a list, and a gradient for a number all raise. Without a `return`, a lone input silently
    gets no gradient.

    Before:

    ```python
    import torch

    class Scale(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, factor: float):
            ctx.factor = factor
            return x * factor

        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.factor
    ```

    After:

    ```python
    import torch

    class Scale(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, factor: float):
            ctx.factor = factor
            return x * factor

        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.factor, None
    ```

    Adding `None` is safe only for arguments that are certainly not tensors. For any other it is unsafe, because a
    gradient may be missing. A list becomes a tuple. A `backward` that other code calls, or may wrap, is only reported.

    Left alone: extra `None`s at the end, a `backward` that only raises, and a Function whose result is never
    differentiated.
    """
    for owner in autograd_functions(module):
        for fault in gradient_faults(owner):
            assert owner.backward
            yield _diagnose(owner, owner.backward, fault)


def _diagnose(owner: AutogradFunction, backward: Method, fault: Fault) -> Diagnostic:
    # Code that calls this `backward` itself, or puts a wrapper in its place, relies on what it returns.
    is_free = not invocations(backward.site) and not _may_be_replaced(owner)
    name = input_name(fault.function, fault.number)
    if fault.problem is Problem.NO_RETURN:
        message = "`backward` can end without returning a gradient; return one for each argument of `apply`."
    elif fault.problem is Problem.TOO_MANY:
        message = f"`backward` returns a gradient for {name}, which the call does not pass; return `None` there."
    elif fault.problem is Problem.FOR_NON_TENSOR:
        message = (
            f"`backward` returns a gradient for {name}, which is no tensor; check their order, and return `None` there."
        )
    elif fault.problem is Problem.LIST:
        fix = _as_tuple(backward.module, fault.node) if is_free else MANUAL
        return Diagnostic(fault.node, "`backward` returns a list, and autograd needs a tuple.", fix)
    else:
        return _too_few(owner, backward, fault, is_free)
    return Diagnostic(fault.node, message)


def _may_be_replaced(function: AutogradFunction) -> bool:
    """Whether the class is handed to a decorator or a helper, in a project that assigns some `backward`."""
    uses, modules = class_uses(function.cls), function.cls.project.modules_mentioning("backward")
    is_named = any(module.attribute_of(node) == "backward" for module, node in uses.members)
    is_handed_on = bool(is_named or uses.escapes or function.node.decorator_list)
    return is_handed_on and any(map(_assigns_backward, modules))


def _assigns_backward(module: Module) -> bool:
    is_stored = any(not class_of_self(module, store.value) for store in module.stores("backward"))
    return is_stored or any(getattr(argument(call, 1), "value", None) == "backward" for call in module.calls("setattr"))


def _as_tuple(module: Module, statement: ast.AST) -> Fix:
    assert isinstance(statement, ast.Return) and statement.value
    value = statement.value
    if isinstance(value, ast.List):
        return Fix.safe(list_to_tuple(module, value))
    is_sequence = all(length == LIST or is_tuple_length(length) for length in result_lengths(Site(module, value)))
    return Fix.safe(replace(module, value, "tuple({})", value)) if is_sequence else MANUAL


def _too_few(owner: AutogradFunction, backward: Method, fault: Fault, is_free: bool) -> Diagnostic:
    assert isinstance(fault.node, ast.Return)
    module, returned = backward.module, fault.number
    calls = [
        (function, call)
        for function in filter(may_run_backward, users_of_backward(owner))
        for call in inputs_of(function)
    ]
    needed = max(len(call.values) for _, call in calls)
    empty = [
        position
        for position in range(needed)
        if all(is_no_tensor_input(*call, position) for call in calls if position < len(call[1].values))
    ]
    last = list(range(returned, needed))
    problem = f"`apply` is given {needed} arguments, and `backward` returns a gradient for only {returned}"
    is_in_order = not any(position in empty and not is_none(item) for position, item in enumerate(_items(fault.node)))
    if set(last) <= set(empty) and is_in_order:
        slots, make = last, Fix.safe
    elif len(empty) == len(last) and _skips_non_tensors(fault.function, _items(fault.node), empty):
        slots, make = empty, Fix.safe
    else:
        slots, make = last, Fix.unsafe
        problem += f"; return one for {input_name(fault.function, returned)} too, or `None` if it needs none"
    edits = _with_nones(module, fault.node, slots, needed) if is_free else []
    return Diagnostic(fault.node, f"{problem}.", make(edits) if edits else MANUAL)


def _items(statement: ast.Return) -> list[ast.expr]:
    value = statement.value
    return value.elts if isinstance(value, ast.Tuple) else [value] if value else []


def _skips_non_tensors(function: AutogradFunction, items: list[ast.expr], empty: list[int]) -> bool:
    """Whether the items can only be the gradients of the tensors: none is `None`, or named after another input."""
    assert function.forward
    others = {parameter.arg for position, parameter in enumerate(function.forward.parameters) if position in empty}
    names = [last_name(item) or "" for item in items]
    words = {word for name in names for word in (*name.split("_"), name[1:], name.partition("_")[2])}
    return not any(map(is_none, items)) and others.isdisjoint(words)


def _with_nones(module: Module, statement: ast.Return, slots: list[int], total: int) -> list[Edit]:
    value = statement.value
    if value is None:
        return replace_statement(module, statement, "return " + ", ".join(["None"] * total)) if slots[0] else []
    lengths, items = result_lengths(Site(module, value)), _items(statement)
    if isinstance(value, ast.Tuple):
        rest = iter(items)
        elements: list[Operand] = ["None" if position in slots else next(rest) for position in range(total)]
        return set_elements(module, value, elements)
    if lengths <= {SINGLE, NONE}:
        return replace(module, value, ", ".join("None" if length in slots else "{}" for length in range(total)), value)
    if lengths == {total - len(slots)} and slots[0] == total - len(slots):
        return replace(module, value, f"(*{{}}{', None' * len(slots)})", value)
    return []
