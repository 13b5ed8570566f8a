"""GF310."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import (
    futures,
    handles_both,
    is_caught,
    is_certainly_python2,
    is_old,
    is_uncalled,
    ran_on_python2,
    shows_python2,
    shows_python3,
    surely_reaches,
)
from gradfix.analysis.graph import destinations, goes_to
from gradfix.analysis.syntax import Module, Site, integer, last_name, walk
from gradfix.analysis.values import Kind, elements_are_proved, values_of
from gradfix.codemods.python.whole_numbers.integers import Was, python2_type
from gradfix.codemods.python.whole_numbers.size_arguments import Need
from gradfix.codemods.python.whole_numbers.sizes import SLICE_BOUND, SizeUse, may_be_whole, size_use
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.operators import floor_divide

_Division = ast.BinOp | ast.AugAssign


@rule("GF310", "python2-division", triggers=("/",))
def python2_division(module: Module) -> Iterator[Diagnostic]:
    """`/` between integers gave an integer in Python 2, and gives a float now.

    It becomes `//` where the result ends up as a size, a length, an index or a range, also through variables,
    attributes, arguments and returns. A float fails there, so this needs no other sign of Python 2. It does need one
    where the float may work, as in `np.roll`; without one, a slice of an unknown object gets an unsafe fix. So
    does an attribute that has other uses, and may be assigned again before it is used as a size.

    Anywhere else the value changes without an error. If both sides are certainly integers and the file certainly ran
    on Python 2 alone, the division becomes `//`. If the project only shows signs of Python 2, that is an unsafe fix;
    `--from-python 2` settles it. It is also unsafe for a number that other code may replace, such as an item of a list
    that a helper fills.

    Floats, tensors, what may be a new tensor's data, as in `torch.Tensor(image / 255)`, and files with
    `from __future__ import division` are left alone.

    Before:

    ```python
    def halves(batch):
        middle = len(batch) / 2
        return batch[:middle], batch[middle:]
    ```

    After:

    ```python
    def halves(batch):
        middle = len(batch) // 2
        return batch[:middle], batch[middle:]
    ```
    """
    operations: list[_Division] = [*module.nodes(ast.BinOp), *module.nodes(ast.AugAssign)]
    divisions = [node for node in operations if isinstance(node.op, ast.Div) and may_be_whole(*_operands(node))]
    if not divisions or "division" in futures(module):
        return
    is_python2 = shows_python2(module)
    for division in divisions:
        found = None if _is_truncated(module, division) else _check(module, division, is_python2)
        if found and not handles_both(module, division):
            yield found


def _operands(division: _Division) -> tuple[ast.expr, ast.expr]:
    return (division.left, division.right) if isinstance(division, ast.BinOp) else (division.target, division.value)


def _is_truncated(module: Module, division: _Division) -> bool:
    """Whether `int` drops the fraction anyway, as in `int(n / 2 + 1)`. A negative quotient would still differ."""
    node: ast.AST = division
    while isinstance(parent := module.parent(node), ast.BinOp) and parent.left is node:
        is_shift = isinstance(parent.op, ast.Add | ast.Sub) and integer(parent.right) is not None
        if not (is_shift or isinstance(parent.op, ast.Div | ast.FloorDiv)):
            return False
        node = parent
    return not any(map(_may_be_negative, walk(division))) and _is_argument_of_int(Site(module, node))


def _may_be_negative(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.Sub) and integer(node.right) is None
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)


def _is_argument_of_int(site: Site) -> bool:
    parent = site.module.parent(site.node)
    return isinstance(parent, ast.Call) and last_name(parent.func) in ("int", "long", "floor")


def _check(module: Module, division: _Division, is_python2: bool) -> Diagnostic | None:
    result = Site(module, division if isinstance(division, ast.BinOp) else division.target)
    use = size_use(result, across_calls=is_python2 or not shows_python3(module))
    if not use and not is_python2:
        return None
    was = python2_type(result)
    if Was.OTHER in was:
        return None
    code, edits = module.brief(division), floor_divide(module, division)
    if use and _was_whole_at(use, module, was):
        fix = Fix.safe(edits) if ran_on_python2(module) or _fails_at(result, use, was) else Fix.unsafe(edits)
        return Diagnostic(division, f"`{code}` is a float in Python 3, but is used as {use.role}.", fix)
    if not is_python2 or was is not Was.INTEGER or _is_exact(division):
        return None
    uses = [] if any(map(_may_be_negative, walk(division))) else destinations(result)
    if uses and all(map(_is_argument_of_int, uses)):
        return None
    message = f"`{code}` divides integers, which Python 2 rounded down and Python 3 does not."
    is_safe = is_certainly_python2(module) and all(elements_are_proved(module, side) for side in _operands(division))
    return Diagnostic(division, message, Fix.safe(edits) if is_safe else Fix.unsafe(edits))


def _fails_at(quotient: Site, use: SizeUse, was: Was) -> bool:
    """Whether the float raises there, before any other use of it can count."""
    is_kept = not use.may_be_replaced
    if is_kept and is_old(quotient.module, clearly=True) and (is_uncalled(*quotient) or not is_uncalled(*use.site)):
        return use.need is not Need.LIKELY or was is Was.INTEGER
    if use.need is Need.LIKELY or is_caught(*use.site):
        return False
    is_reached = is_kept and surely_reaches(quotient, use.site)
    return is_reached or all(size_use(end.site, False) for end in goes_to(quotient).ends)


def _was_whole_at(use: SizeUse, module: Module, was: Was) -> bool:
    if use.need is Need.CERTAIN:
        return True
    is_integer = was is Was.INTEGER and not shows_python3(module)
    if use.need is Need.LIKELY:
        return is_integer or shows_python2(module) or (use.role == SLICE_BOUND and was is Was.INTEGER)
    where, node = use.site
    return is_integer and isinstance(node, ast.expr) and not values_of(where, node).seen_as(Kind.ARRAY)


def _is_exact(division: _Division) -> bool:
    left, right = map(integer, _operands(division))
    return right == 1 or bool(left is not None and right and left % right == 0)
