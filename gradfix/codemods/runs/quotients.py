"""Python 2's `/` where only a run knows the operands. They may be floats in another run, so `//` will not do."""

import ast

from gradfix.analysis.age import futures, handles_both, shows_python3
from gradfix.analysis.syntax import Module, integer, walk
from gradfix.analysis.values import observed_forms
from gradfix.model import Edit, Seen
from gradfix.rewrite.code import replace
from gradfix.rewrite.imports import add_helper
from gradfix.rewrite.statements import assignment, replace_statement

Division = ast.BinOp | ast.AugAssign

_HELPER = '''\
def {name}(a, b):
    """`/` as in Python 2, which rounded down between integers."""
    import numbers
    import operator

    is_whole = isinstance(a, numbers.Integral) and isinstance(b, numbers.Integral)
    return a // b if is_whole else operator.truediv(a, b)
'''


def may_have_floored(module: Module, node: ast.AST) -> bool:
    """Whether it is a `/` in a file that Python 2 would run with its own division."""
    if not (isinstance(node, Division) and isinstance(node.op, ast.Div)):
        return False
    return "division" not in futures(module) and not shows_python3(module) and not handles_both(module, node)


def sides_of(division: Division) -> list[ast.expr]:
    return [side for side in ast.iter_child_nodes(division) if isinstance(side, ast.expr)]


def has_divided_integers(module: Module, division: Division) -> bool:
    sides = sides_of(division)
    seen = [integer(side) is not None or any(map(_is_integer, observed_forms(module, side))) for side in sides]
    return all(seen) and any(integer(side) is None for side in sides)


def _is_integer(seen: Seen) -> bool:
    return seen.kind == "int" or (seen.kind == "array" and not seen.shape and "int" in seen.dtype)


def as_in_python2(module: Module, division: Division) -> list[Edit]:
    helper = add_helper(module, "old_div", _HELPER, division)
    if isinstance(division, ast.BinOp):
        return replace(module, division, "{}({}, {})", helper, division.left, division.right)
    if any(isinstance(part, ast.Call) for part in walk(division.target)):  # it would run twice
        return []
    target = division.target
    return replace_statement(module, division, assignment(module, target, "{}({}, {})", helper, target, division.value))
