"""Learns which of the chosen statements run, by putting a call before each."""

import ast

from . import MYPY
from .compiling import must_be_first, offer, put_before, statement_at

if MYPY:
    from .hints import Any
    from .session import Session


class Marks(object):
    """`lines` has the first lines of the statements, by file."""

    def __init__(self, session, lines):
        # type: (Session, dict[str, list[int]]) -> None
        self.lines = lines
        self.reached = set()  # type: set[tuple[str, int]]
        self.listed = session.seen.setdefault("marks_reached", [])
        self.name = offer("reached", self.on_reached)

    def on_reached(self, path, line):
        # type: (str, int) -> None
        if (path, line) not in self.reached:
            self.reached.add((path, line))
            self.listed.append((path, line))

    def change(self, tree, path):
        # type: (Any, str) -> None
        lines = set(self.lines.get(path, ()))

        def announce(statement):
            # type: (Any) -> Any
            only_defines = isinstance(statement, (ast.FunctionDef, ast.ClassDef)) and statement.body[0].lineno in lines
            is_marked = statement.lineno in lines and not only_defines and not must_be_first(statement)
            return statement_at(statement, self.name, path, statement.lineno) if is_marked else None

        if lines:
            put_before(tree, announce)
