"""GF418. A float where the code needs an integer."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import ran_on_python2
from gradfix.analysis.graph import comes_from
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
)
from gradfix.analysis.values import Dtype, Kind, values_of
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes, leaves
from gradfix.rewrite.code import replace
from gradfix.rewrite.operators import floor_divide


@rule("GF418", "float-as-size")
def float_as_size(module: Module) -> Iterator[Diagnostic]:
    """A run died on a float that is used as a size or an index.

    If it comes from `/` on two integers, the code can only have run on Python 2, and `/` becomes `//`. Otherwise it
    gets `int(...)`, as an old NumPy or PyTorch did by itself.
    """
    for crash in crashes(module, errors.FLOAT_AS_SIZE):
        floats = [leaf for operand in crash.operands for leaf in leaves(operand) if _holds_float(crash, leaf)]
        divisions = dict.fromkeys(division for value in floats for division in _divisions(crash, value))
        edits = [edit for where, division in divisions for edit in floor_divide(where, division)]
        computed = [
            value for value in floats if not isinstance(value, ast.Constant) or float(str(value.value)) % 1 == 0
        ]
        is_index = isinstance(crash.node, ast.Subscript)
        if (
            not edits
            and crash.sees_all
            and (is_index or len(computed) == 1)
            and not any(crash.seen(value).parts for value in computed)
        ):
            edits = [edit for value in computed for edit in replace(module, value, "int({})", value)]
        yield from crash.repaired(f"`{module.brief(crash.node)}` is given a float, and needs an integer.", edits)


def _holds_float(crash: Crash, value: ast.expr) -> bool:
    seen = crash.seen(value)
    return any(
        part.kind == "float" or (part.kind == "array" and not part.shape and "float" in part.dtype)
        for part in (seen, *seen.parts)
    )


def _divisions(crash: Crash, value: ast.expr) -> Iterator[tuple[Module, ast.BinOp | ast.AugAssign]]:
    """The quotients of integers that the value is made from. NumPy took floats, so its error proves no Python 2."""
    module = crash.module
    is_numpy = crash.says("only integers, slices|__index__") or (
        qualified_name(module, getattr(crash.node, "func", value)) or ""
    ).startswith("numpy.")
    for where, node, _ in comes_from(Site(module, value), _terms).steps:
        node = (
            where.parent(node)
            if isinstance(where.parent(node), ast.AugAssign) and isinstance(getattr(node, "ctx", None), ast.Store)
            else node
        )
        if isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Div):
            is_local = where is module and module.contains(value, node)
            if _divides_integers(crash, where, node) and (is_local or not is_numpy or ran_on_python2(where)):
                yield where, node


def _divides_integers(crash: Crash, module: Module, division: ast.BinOp | ast.AugAssign) -> bool:
    def is_integer(operand: ast.AST) -> bool:
        if module is crash.module and module.contains(crash.node, operand) and crash.seen(operand).kind == "int":
            return True
        if isinstance(operand, ast.BinOp) and isinstance(operand.op, ast.Div):
            return is_integer(operand.left) and is_integer(operand.right)
        values = values_of(module, operand)
        return any(value.dtype is Dtype.INTEGER and value.kind is not Kind.TENSOR for value in values.each)

    return all(is_integer(child) for child in ast.iter_child_nodes(division) if isinstance(child, ast.expr))


def _terms(module: Module, node: ast.AST) -> list[ast.AST] | None:
    match node:
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.Tuple(items) | ast.List(items) if isinstance(node.ctx, ast.Load):
            return list(items)
    return None
