"""Python's own parser and compiler, made quiet and safe to call on any text."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gradfix.source.errors import UnreadableFile

# Ends the text of a notebook that imports from `__future__`, which any of its cells may do.
CELLS_MARK = "\n# (end of the notebook's cells)\n"

_TOO_DEEP = "The code is nested more deeply than Python itself accepts"
_DEPTH_ERRORS = ("too many nested", "too many levels", "too many statically nested", "nested too deeply")
_BLOCK_INDENT = re.compile(r"\n([ \t]++)(?:for|while|try|with)\b")
_OLD_EXCEPT = re.compile(r"except\b[^:]{1,500},\s*[a-z_(]")
# Python allows 20 nested blocks, and an `except` clause counts as two.
_SUSPICIOUS_BLOCK_DEPTH = 9
_DEFAULT_RECURSION_LIMIT = 1000
_COMPILE_HEADROOM = 300

# The release that brought a syntax, its name, and what a line that uses it looks like.
_NEWER_SYNTAX = (
    ((3, 12), "a `type` statement", r"^\s*type\s+\w+\s*[=\[]"),
    ((3, 12), "a list of type parameters", r"\b(?:def|class)\s+\w+\s*\["),
    ((3, 12), "this f-string", r"""(?i)\b(?:fr?|rf)(["'])(?:(?!\1).){0,200}\{(?!\{)[^{}]{0,200}?(?:\1.*\}|\\|$)"""),
    ((3, 13), "a default for a type parameter", r"\b(?:def|class|type)\s+\w+\s*\[[^\]]{0,200}="),
    ((3, 14), "a template string", r"""(?i)(?<![\w"'\\%])(?:tr?|rt)["']+[^"']*\{"""),
    ((3, 14), "a list of exceptions without parentheses", r"^\s*except\*?\s+[\w.]+(?:\s*,\s*[\w.]+)+\s*:"),
    ((3, 15), "a lazy import", r"^\s*lazy\s+(?:import|from)\s"),
)


def parse(text: str) -> ast.Module:
    """The tree of `text`, or `UnreadableFile` with the cause."""
    try:
        with _quietly(min(sys.getrecursionlimit(), _DEFAULT_RECURSION_LIMIT + 2 * _stack_depth())):
            tree = ast.parse(text)
    except SyntaxError as error:
        raise _explain(error, text) from None
    except (RecursionError, MemoryError):
        raise UnreadableFile(f"{_TOO_DEEP}.") from None
    except ValueError as error:
        raise UnreadableFile(f"The file cannot be parsed: {error}.") from None
    if sys.version_info >= (3, 14) and _OLD_EXCEPT.search(text):
        _refuse_old_except(tree, text)
    if len(set(_BLOCK_INDENT.findall(text))) >= _SUSPICIOUS_BLOCK_DEPTH:
        problem = _compile(text)
        if isinstance(problem, SyntaxError) and _is_about_depth(problem):
            raise _explain(problem, text)
    return tree


def compile_error(text: str) -> str | None:
    """Why `text` does not compile, or None. Top-level `await` is allowed, as in a notebook."""
    problem = _compile(text)
    if isinstance(problem, SyntaxError):
        return problem.msg
    if isinstance(problem, RecursionError | MemoryError):
        return "the code is nested too deeply"
    return None if problem is None else str(problem)


def _compile(text: str) -> Exception | None:
    if text.endswith(CELLS_MARK):
        text = text.replace("__future__", "__FUTURE__")
    try:
        with _quietly(sys.getrecursionlimit() + _COMPILE_HEADROOM):
            compile(text, "<gradfix>", "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError, SystemError) as error:
        return error
    return None


@contextmanager
def _quietly(recursion_limit: int) -> Iterator[None]:
    """Python 3.11 takes the nesting it accepts from the recursion limit, which a caller may have raised or used up."""
    previous = sys.getrecursionlimit()
    with suppress(RecursionError):
        sys.setrecursionlimit(recursion_limit)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        sys.setrecursionlimit(previous)


def _stack_depth() -> int:
    frame, depth = sys._getframe(), 0
    while frame.f_back:
        frame, depth = frame.f_back, depth + 1
    return depth


def _refuse_old_except(tree: ast.Module, text: str) -> None:
    """Python 3.14 reads Python 2's `except E, e:` as two classes, which would hide it from the repairs."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ExceptHandler) and isinstance(pair := node.type, ast.Tuple) and len(pair.elts) == 2:
            last = pair.elts[1]
            is_bare = (pair.end_lineno, pair.end_col_offset) == (last.end_lineno, last.end_col_offset)
            if is_bare and re.fullmatch(r"[a-z_]\w*|self\..*|\(.*", ast.unparse(last)):
                error = SyntaxError("`except E, name` is Python 2", ("", node.lineno, node.col_offset + 1, ""))
                raise _explain(error, text)


def _is_about_depth(error: SyntaxError) -> bool:
    return any(words in error.msg for words in _DEPTH_ERRORS)


def _explain(error: SyntaxError, text: str) -> UnreadableFile:
    *before, line = text.split("\n")[: max(error.lineno or 1, 1)]
    offset = sum(map(len, before)) + len(before) + min(max((error.offset or 1) - 1, 0), len(line))
    if _is_about_depth(error):
        return UnreadableFile(f"{_TOO_DEEP}: {error.msg}.", offset)
    for version, name, pattern in reversed(_NEWER_SYNTAX):
        if sys.version_info < version and re.search(pattern, line[:1000]):
            return UnreadableFile(
                f"The syntax looks newer than the Python {sys.version_info[0]}.{sys.version_info[1]} that runs "
                f"gradfix: {name} needs Python {version[0]}.{version[1]} or later.",
                offset,
            )
    return UnreadableFile(f"The file has a syntax error: {error.msg.rstrip('.?')}.", offset)
