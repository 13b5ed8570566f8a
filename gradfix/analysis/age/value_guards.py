"""Whether the code has already looked at a value before it uses it, so that what the callers pass proves nothing."""

import ast

from gradfix.analysis.age.compatibility import conditions_of, is_fallback
from gradfix.analysis.syntax import Module, last_name, settled_parts, walk

ELEMENT_TESTS = frozenset({"dtype", "is_floating_point"})
RANK_TESTS = frozenset({"dim", "ndim", "ndimension"})
LAYOUT_TESTS = frozenset({"is_contiguous"})
_KIND_TESTS = frozenset({"isinstance", "type", "hasattr", "is_tensor"})
_ANY_TENSOR = frozenset({"Tensor", "Variable"})


def is_guarded(module: Module, node: ast.AST, tests: frozenset[str] = ELEMENT_TESTS) -> bool:
    """Whether the code runs only for some versions, or after one of `tests` or a type test on a variable in it.

    A type test that lets every tensor through is no guard.
    """
    names = {item.id for item in walk(node) if isinstance(item, ast.Name)} - {"self", "torch"}
    for test, holds in conditions_of(module, node):
        for part, outcome in settled_parts(test, holds):
            mentioned = {last_name(item) for item in walk(part)}
            if mentioned & names and mentioned & (tests | _KIND_TESTS) and not _admits_tensors(part, outcome):
                return True
    return is_fallback(module, node)


def _admits_tensors(test: ast.expr, holds: bool) -> bool:
    match test:
        case ast.Call(func, [_]) if last_name(func) == "is_tensor":
            return holds
        case ast.Call(ast.Name("isinstance"), [_, types]) | ast.Compare(
            ast.Call(ast.Name("type")), [ast.Eq() | ast.Is() | ast.In()], [types]
        ):
            names = {last_name(part) for part in getattr(types, "elts", [types])}
            if holds:
                return names <= _ANY_TENSOR
            return all(name and not name.endswith(tuple(_ANY_TENSOR)) for name in names)
    return False
