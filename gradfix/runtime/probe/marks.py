"""Learns which of the changed statements run, by putting a call before each when its file is compiled.

The text of the file stays as it is, so tracebacks and TorchScript see the user's code.
"""

import ast
import os

from . import MYPY
from .patching import PYTHON_2, builtins, replace

if MYPY:
    from .hints import Any, Wrapper
    from .session import Session

REACHED = "__gradfix_reached__"


class Marks(object):
    """`lines` has the first lines of the statements, by file."""

    def __init__(self, session, lines):
        # type: (Session, dict[str, list[int]]) -> None
        self.session = session
        self.lines = lines
        self.reached = set()  # type: set[tuple[str, int]]

    def install(self):
        # type: () -> None
        if not PYTHON_2:  # whose imports do not go through `compile`
            self.session.seen["marks_reached"] = []
            setattr(builtins, REACHED, self.on_reached)
            replace(builtins, "compile", self.on_compile)

    def on_reached(self, path, line):
        # type: (str, int) -> None
        if (path, line) not in self.reached:
            self.reached.add((path, line))
            self.session.seen["marks_reached"].append((path, line))

    def on_compile(self, original, source, filename, mode, flags=0, *args, **kwargs):
        # type: (Wrapper, Any, Any, str, int, *Any, **Any) -> Any
        path = os.path.realpath(filename) if mode == "exec" and not flags & ast.PyCF_ONLY_AST else ""
        if path in self.lines:
            source = original(source, filename, mode, flags | ast.PyCF_ONLY_AST)
            mark(source, path, set(self.lines[path]))
        return original(source, filename, mode, flags, *args, **kwargs)


def mark(node, path, lines):
    # type: (Any, str, set[int]) -> None
    if any("jit" in ast.dump(decorator) for decorator in getattr(node, "decorator_list", ())):
        return  # Numba compiles the bytecode
    for field, children in ast.iter_fields(node):
        if isinstance(children, list) and children and isinstance(children[0], ast.AST):
            marked = []
            for child in children:
                if isinstance(child, ast.stmt) and child.lineno in lines:
                    marked.append(statement_at(child, "%s(%r, %d)" % (REACHED, path, child.lineno)))
                marked.append(child)
                if hasattr(child, "body") or hasattr(child, "cases"):
                    mark(child, path, lines)
            setattr(node, field, marked)


def statement_at(place, text):
    # type: (Any, str) -> Any
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement
