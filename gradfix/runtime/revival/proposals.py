"""A plan, and the way between the code that it would write and the places that the analysis knows."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gradfix import engine
from gradfix.analysis.syntax import Module, Project, Site, walk
from gradfix.analysis.values import expression_at, questions_of
from gradfix.model import Expression, Plan, Seen, Settings
from gradfix.runtime.observations import Line, Record

Position = tuple[int, int, int, int]


def position_of(node: ast.AST) -> Position:
    placed = vars(node)
    return placed["lineno"], placed["col_offset"], placed["end_lineno"], placed["end_col_offset"]


def seen_from(record: Record) -> Seen:
    shape, parts = tuple(record.get("shape", ())), tuple(map(seen_from, record.get("parts", ())))
    return Seen(**{**record, "shape": shape, "parts": parts, "classes": tuple(record.get("classes", ()))})


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    projects: list[Project]

    @classmethod
    def make(cls, root: Path, settings: Settings) -> "Proposal":
        return cls(*engine.plan_and_projects(root, settings))

    def module(self, path: Path) -> Module | None:
        """The file as the plan leaves it."""
        return next((project.module(path) for project in self.projects if path in project.targets), None)

    def holds(self, path: Path) -> bool:
        return any(path in project.targets for project in self.projects)

    def statements_from(self, line: Line | None) -> frozenset[Line]:
        """The statements that stand for a line on disk."""
        module = line and self.module(line.path)
        if not (line and module):
            return frozenset()
        statements = (node for node in module.parents if isinstance(node, ast.stmt))
        found = (node for node in statements if expression_at(module, node).line == line.number)
        return frozenset(Line(line.path, node.lineno) for node in found if not isinstance(node, ast.FunctionDef))

    @cached_property
    def questions(self) -> set[Expression]:
        return {question for project in self.projects for question in questions_of(project)}

    def places(self, expressions: Collection[Expression]) -> Iterator[tuple[Expression, Position]]:
        """Where these stand in the code that would be written. Those that a fix took away are left out."""
        texts = defaultdict(set)
        for expression in expressions:
            texts[expression.path].add(expression.text)
        for module in filter(None, map(self.module, texts)):
            for node in module.parents:
                is_alike = isinstance(node, ast.expr | ast.arg) and module.source(node) in texts[module.path]
                if is_alike and (expression := expression_at(module, node)) in expressions:
                    yield expression, position_of(node)

    def statement_at(self, path: Path, position: Collection[int]) -> Site | None:
        module = self.module(path)
        statements = (node for node in (module.parents if module else ()) if isinstance(node, ast.stmt))
        found = [node for node in statements if position_of(node) == tuple(position)]
        return Site(module, found[-1]) if module and found else None


def own_expressions(statement: ast.AST) -> list[ast.expr]:
    """Those of a simple statement, or of a compound one's header."""
    children = [
        child for child in ast.iter_child_nodes(statement) if not isinstance(child, ast.stmt | ast.ExceptHandler)
    ]
    return [node for child in children for node in walk(child) if isinstance(node, ast.expr)]
