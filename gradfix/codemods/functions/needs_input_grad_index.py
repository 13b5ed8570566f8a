"""GF123. A gradient that waits on another input's flag."""

import ast
from collections.abc import Iterator
from itertools import takewhile

from gradfix.analysis.functions import input_name, result_lengths, users_of_backward
from gradfix.analysis.graph import destinations, goes_to, reads_of
from gradfix.analysis.names import AutogradFunction, Method, autograd_functions
from gradfix.analysis.syntax import (
    Module,
    Site,
    assigned_value,
    integer,
    is_none,
    is_target,
    last_name,
    reaching,
    settled_parts,
    walk,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace


@rule("GF123", "needs-input-grad-index", triggers=("needs_input_grad",))
def needs_input_grad_index(module: Module) -> Iterator[Diagnostic]:
    """The gradient of one input is computed only if another input needs one.

    That goes unnoticed while both do. Where the other one is data or frozen, the first silently gets no gradient.

    Before:

    ```python
    from torch.autograd import Function

    class Shift(Function):
        @staticmethod
        def forward(ctx, x, bias):
            return x + bias

        @staticmethod
        def backward(ctx, grad):
            grad_bias = None
            if ctx.needs_input_grad[0]:
                grad_bias = grad.sum(0)
            return grad, grad_bias
    ```

    After:

    ```python
    from torch.autograd import Function

    class Shift(Function):
        @staticmethod
        def forward(ctx, x, bias):
            return x + bias

        @staticmethod
        def backward(ctx, grad):
            grad_bias = None
            if ctx.needs_input_grad[1]:
                grad_bias = grad.sum(0)
            return grad, grad_bias
    ```

    If two gradients wait on each other's flags, the order of the `return` may be the fault, and it is only reported.
    """
    for owner in autograd_functions(module):
        for function in users_of_backward(owner)[:1]:
            assert function.forward and function.backward
            wrong = dict(_misplaced_flags(function.backward))
            for index, position in wrong.items():
                if position < len(function.forward.parameters):
                    is_swap = any(
                        (integer(other), found) == (position, integer(index)) for other, found in wrong.items()
                    )
                    yield _diagnose(function, function.backward.module, index, position, is_swap)


def _diagnose(function: AutogradFunction, module: Module, index: ast.expr, position: int, is_swap: bool) -> Diagnostic:
    problem = (
        f"The gradient of {input_name(function, position)} is computed only if "
        f"{input_name(function, integer(index) or 0)} needs one"
    )
    if is_swap:
        return Diagnostic(index, f"{problem}; check the indexes against the order of the `return`.")
    # What `forward` saves may wait on the same flag.
    savers = filter(None, (function.forward, function.setup_context))
    waits = any(saver.context_attributes("needs_input_grad") for saver in savers) or _reads_other_branch(module, index)
    make = Fix.unsafe if waits else Fix.safe
    return Diagnostic(index, f"{problem}.", make(replace(module, index, str(position))))


def _reads_other_branch(module: Module, index: ast.expr) -> bool:
    """Whether the gradient is made from a variable that is set only under another test."""
    choice = next(above for above in module.ancestors(index) if isinstance(above, ast.If | ast.IfExp))
    branch = choice.body if isinstance(choice.body, list) else [choice.body]
    reads = [node for part in branch for node in walk(part) if isinstance(node, ast.Name) and not is_target(node)]
    tests = [module.enclosing(binding.node, ast.If) for read in reads for binding in reaching(module, read)]
    return any(
        test
        and not module.contains(choice, test)
        and not module.contains(test, choice)
        and "needs_input_grad" in map(last_name, walk(test.test))
        for test in tests
    )


def _misplaced_flags(backward: Method) -> Iterator[tuple[ast.expr, int]]:
    """The index of each flag under which one other input's gradient is made, with that input's position."""
    module = backward.module
    wholes = [
        use for access in backward.context_attributes("needs_input_grad") for use in destinations(Site(module, access))
    ]
    flags = [module.parent(use.node) for use in wholes if use.module is module]
    indexes = {flag: flag.slice for flag in flags if isinstance(flag, ast.Subscript)}
    for choice in (node for node in walk(backward.node) if isinstance(node, ast.If | ast.IfExp)):
        outcome = not (choice.orelse and _gives_nothing(choice.body))
        required = [indexes[part] for part, holds in settled_parts(choice.test, outcome) if holds and part in indexes]
        if len(required) != 1 or (number := integer(required[0])) is None or number < 0:
            continue
        positions = _positions_served(backward, choice, outcome)
        tested = {integer(index) for index in indexes.values() if module.contains(choice, index)}
        if len(positions) == 1 and (position := positions.pop()) is not None and position not in tested:
            yield required[0], position


def _gives_nothing(branch: ast.expr | list[ast.stmt]) -> bool:
    if isinstance(branch, list):
        return all(isinstance(statement, ast.Assign) and is_none(statement.value) for statement in branch)
    return is_none(branch)


def _positions_served(backward: Method, choice: ast.If | ast.IfExp, outcome: bool) -> set[int | None]:
    """Where in the `return` the values of a branch go; None stands for any other use after the branch."""
    module = backward.module
    taken, other = (choice.body, choice.orelse) if outcome else (choice.orelse, choice.body)
    if not _gives_nothing(other):
        return set()
    if isinstance(taken, ast.expr):
        values: list[ast.AST] = [taken]
    else:
        parts = [part for statement in taken for part in walk(statement)]
        if any(isinstance(part, ast.Return | ast.Raise) for part in parts):
            return set()
        values = [part.value for part in parts if isinstance(part, ast.Assign) and not is_none(part.value)]
        updated = [Site(module, part.target) for part in parts if isinstance(part, ast.AugAssign)]
        values += [read.node for target in updated for read in reads_of(target) or () if not is_target(read.node)]
    steps = [step for value in values for step in goes_to(Site(module, value)).steps if step.module is module]
    uses = {node for _, node, slots in steps if not slots and module.contains(backward.node, node)}
    returned = [_leading_items(module, statement.value) for statement in backward.returns if statement.value]
    found: set[int | None] = set()
    for use in (use for use in uses if use is choice or not module.contains(choice, use)):
        positions = [items.index(use) for items in returned if use in items]
        found.update(positions or ([] if use is choice else [None]))
    return found


def _leading_items(module: Module, gradients: ast.AST) -> list[ast.AST | None]:
    """The items of a tuple, or of a sum of tuples, as far as their places are known. None stands for an unseen one."""
    match gradients:
        case ast.Tuple(items):
            return [*takewhile(lambda item: not isinstance(item, ast.Starred), items)]
        case ast.BinOp(left, ast.Add(), right):
            return _joined(module, left, right)
        case ast.Name() if value := assigned_value(module, gradients):
            return _leading_items(module, value)
        case ast.Name() if len(earlier := reaching(module, gradients)) == 1:
            if module.span(before := earlier[0].node) < module.span(gradients):
                update = module.update_of(gradients)
                return _joined(module, before, update.value) if update else _leading_items(module, before)
    return []


def _joined(module: Module, left: ast.AST, right: ast.AST) -> list[ast.AST | None]:
    first, lengths = _leading_items(module, left), result_lengths(Site(module, left))
    if len(lengths) != 1 or min(lengths) < 0:
        return first
    return [*first, *[None] * (min(lengths) - len(first)), *_leading_items(module, right)]
