"""GF418. A float where the code needs an integer."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_younger_than, ran_on_python2
from gradfix.analysis.graph import comes_from
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site
from gradfix.analysis.values import observed_forms
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes, leaves
from gradfix.codemods.runs.quotients import Division, as_in_python2, has_divided_integers, may_have_floored, sides_of
from gradfix.model import Edit, Seen
from gradfix.rewrite.code import replace
from gradfix.rewrite.operators import floor_divide

_STRICT_INTEGERS = (1, 6)


@rule("GF418", "float-as-size")
def float_as_size(module: Module) -> Iterator[Diagnostic]:
    """A run died on a float that is used as a size or an index.

    If it comes from `/` on two integers, the code can only have run on Python 2. A `/` in the failing expression
    becomes `//`, and one elsewhere gets the helper of GF424. Another float gets `int(...)`, as an old NumPy or PyTorch
    did by itself.
    """
    for crash in crashes(module, errors.FLOAT_AS_SIZE):
        floats = [leaf for operand in crash.operands for leaf in leaves(operand) if _holds_float(crash.seen(leaf))]
        divisions = dict.fromkeys(division for value in floats for division in _divisions(crash, value))
        edits = [edit for where, division in divisions for edit in _floored(crash, where, division)]
        message = f"`{module.brief(crash.node)}` is given a float, and needs an integer."
        yield from crash.repaired(message, edits or _truncated(crash, floats))


def _holds_float(seen: Seen) -> bool:
    is_float = seen.kind == "float" or (seen.kind == "array" and not seen.shape and "float" in seen.dtype)
    return is_float or any(map(_holds_float, seen.parts))


def _divisions(crash: Crash, value: ast.expr) -> Iterator[tuple[Module, Division]]:
    for module, node, _ in comes_from(Site(crash.module, value), _terms).steps:
        holder = module.parent(node)
        division = holder if isinstance(holder, ast.AugAssign) and holder.target is node else node
        if isinstance(division, Division) and may_have_floored(module, division):
            yield module, division


def _terms(module: Module, node: ast.AST) -> list[ast.AST] | None:
    match node:
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.Tuple(items, ast.Load()) | ast.List(items, ast.Load()):
            return list(items)
    return None


def _floored(crash: Crash, module: Module, division: Division) -> list[Edit]:
    if module is crash.module and module.contains(crash.node, division):
        return floor_divide(module, division) if _is_whole(crash, division) else []
    # NumPy took floats, so its error proves no Python 2.
    name = qualified_name(crash.module, getattr(crash.node, "func", crash.node)) or ""
    is_python2 = ran_on_python2(module) or not (name.startswith("numpy.") or crash.says("only integers, slices"))
    return as_in_python2(module, division) if is_python2 and has_divided_integers(module, division) else []


def _is_whole(crash: Crash, node: ast.AST) -> bool:
    """Whether it is an integer, or would be one in Python 2."""
    if isinstance(node, ast.BinOp) and crash.seen(node).kind != "int":
        return _is_whole(crash, node.left) and _is_whole(crash, node.right)
    return crash.seen(node).kind == "int"


def _truncated(crash: Crash, floats: list[ast.expr]) -> list[Edit]:
    """Only one float can be told to be the size, unless all are indices."""
    sizes = [value for value in floats if not isinstance(value, ast.Constant) or float(str(value.value)) % 1 == 0]
    is_clear = crash.sees_all and (isinstance(crash.node, ast.Subscript) or len(sizes) == 1)
    if not is_clear or crash.failure.follows_a_cut or is_younger_than(crash.module, _STRICT_INTEGERS):
        return []
    # Python's own indices and ranges never took one, and a quotient may not have been watched yet.
    is_quotient = any(not _is_watched(*found) for size in sizes for found in _divisions(crash, size))
    if is_quotient or crash.says("(list|tuple|string|range) indices") or any(crash.seen(size).parts for size in sizes):
        return []
    return [edit for size in sizes for edit in replace(crash.module, size, "int({})", size)]


def _is_watched(module: Module, division: Division) -> bool:
    return all(isinstance(side, ast.Constant) or observed_forms(module, side) for side in sides_of(division))
