"""Compares two versions of a source file: which line became which, and which statements changed."""

import ast
import difflib
import re
import warnings
from collections.abc import Iterator, Sequence

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_DEFINITION_LINE = re.compile(rb"(async |def |class |import |from |@)")


def _differences(old: Sequence[bytes], new: Sequence[bytes]) -> Sequence[tuple[str, int, int, int, int]]:
    return difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()


def _lines(source: bytes) -> list[bytes]:
    return [line.strip() for line in source.splitlines()]


def matching_line(number: int, source: bytes, other: bytes) -> int:
    """The line of `other` that a line of `source` stands for."""
    lines, index = _lines(source), number - 1
    while index < len(lines) and lines[index].startswith(b"@"):  # a function is placed on its first decorator
        index += 1
    for _, start, end, other_start, other_end in _differences(lines, _lines(other)):
        if start <= index < end:
            return max(1, min(other_start + index - start + 1, other_end))
    return number


def _parsed(source: bytes) -> ast.Module:
    """An empty module for source that cannot run either."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return ast.Module([], [])


def _own_lines(statement: ast.stmt) -> range:
    """Those of the whole statement, or of its header."""
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
    body = getattr(statement, "body", None)
    last = max(statement.lineno, _own_lines(body[0]).start - 1) if body else statement.end_lineno or first
    return range(first, last + 1)


def _statements(node: ast.AST) -> Iterator[ast.stmt]:
    return (child for child in ast.walk(node) if isinstance(child, ast.stmt))


def surroundings(source: bytes, number: int) -> tuple[range, range]:
    """The lines of the statement at this line, and those of the function around it, or of the file."""
    statements = list(_statements(_parsed(source)))
    own = [lines for lines in map(_own_lines, statements) if number in lines]
    bodies = [range(node.lineno, (node.end_lineno or 0) + 1) for node in statements if isinstance(node, _DEFINITIONS)]
    around = [lines for lines in bodies if number in lines]
    return (own or [range(number, number + 1)])[-1], (around or [range(1, len(_lines(source)) + 1)])[-1]


def _only_defines(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Lambda() | ast.Attribute(attr="apply")) | ast.Expr(value=ast.Constant()):
            return True
    return isinstance(statement, (*_DEFINITIONS, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal))


def changed_statements(before: bytes, after: bytes) -> list[int] | None:
    """The first lines of the statements of `after` that do something new. None if the code is the same.

    A function whose header changed counts as its first statement, and a removed statement as the one before it.
    """
    tree = _parsed(after)
    if tree.body and ast.dump(tree) == ast.dump(_parsed(before)):
        return None
    old, new = _lines(before), _lines(after)
    changed: set[int] = set()
    for kind, start, end, new_start, new_end in _differences(old, new):
        removed = [line for line in old[start:end] if line and not line.startswith(b"#")]
        if kind in ("replace", "insert"):
            changed.update(index + 1 for index in range(new_start, new_end) if new[index][:1] not in (b"", b"#"))
        elif kind == "delete" and removed and not _DEFINITION_LINE.match(removed[0]):
            changed.add(new_start)
    found: list[ast.stmt] = []
    for statement in _statements(tree):
        if not changed.isdisjoint(_own_lines(statement)):
            is_function = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
            candidates = vars(statement)["body"] if is_function else [statement]
            found += [candidate for candidate in candidates if not _only_defines(candidate)][:1]
    return sorted({statement.lineno for statement in found})
