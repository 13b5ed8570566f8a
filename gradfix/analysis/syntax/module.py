"""One parsed file, indexed for the questions that rules ask."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, KeysView
from copy import copy
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from gradfix.analysis.syntax.tree import FunctionNode, parent_map
from gradfix.model import Span

if TYPE_CHECKING:
    from gradfix.analysis.syntax.project import Project

_Node = TypeVar("_Node", bound=ast.AST)


class Module:
    """A file's text and tree, with the indexes that nearly every question needs.

    They are plain attributes, since Python takes twice as long to read a `cached_property`.
    """

    def __init__(self, project: Project, path: Path, text: str, tree: ast.Module) -> None:
        self.project = project
        self.path = path
        self.text = text
        self.tree = tree
        self.bit = project.bit_of(path)
        self.memo: dict[object, dict[object, Any]] = defaultdict(dict)
        self.scopes: dict[ast.AST, ast.AST] = {}
        self.parents = parent_map(tree)
        # `parent(node)` is the node that holds `node`. The tree is its own parent.
        self.parent: Callable[[ast.AST], ast.AST] = self.parents.__getitem__
        self.line_starts = [0, *accumulate([len(line) + 1 for line in text.split("\n")])]
        self._places: dict[ast.stmt, tuple[list[ast.stmt], int]] = {}
        self._by_type: dict[type[ast.AST], list[Any]] = defaultdict(list)
        self._by_name: dict[str, list[ast.Name | ast.Attribute]] = defaultdict(list)
        for node in self.parents:
            self._by_type[type(node)].append(node)
        for name in self.nodes(ast.Name):
            self._by_name[name.id].append(name)
        for attribute in self.nodes(ast.Attribute):
            self._by_name[attribute.attr].append(attribute)

    def __repr__(self) -> str:
        return f"Module({self.path})"

    def within(self, project: Project) -> Module:
        """The same tree and indexes, for another project with the same files."""
        twin = copy(self)
        twin.project, twin.memo = project, defaultdict(dict)
        return twin

    def nodes(self, kind: type[_Node]) -> list[_Node]:
        """Every node of exactly this type, outer ones first."""
        return self._by_type.get(kind, [])

    @property
    def words(self) -> KeysView[str]:
        """Each name and attribute name in the code."""
        return self._by_name.keys()

    def mentions(self, *names: str) -> list[ast.Name | ast.Attribute]:
        """Every `name` and `anything.name`."""
        index = self._by_name
        if len(names) == 1:
            return index.get(names[0], [])[:]
        return [node for name in names if name in index for node in index[name]]

    def names(self, *names: str) -> list[ast.Name]:
        return [node for name in names for node in self._by_name.get(name, ()) if type(node) is ast.Name]

    def attributes(self, *names: str) -> list[ast.Attribute]:
        return [node for name in names for node in self._by_name.get(name, ()) if type(node) is ast.Attribute]

    def stores(self, name: str) -> list[ast.Attribute]:
        """Each `anything.name` that is assigned to."""
        named = self._by_name.get(name, ())
        return [node for node in named if type(node) is ast.Attribute and type(node.ctx) is ast.Store]

    def calls(self, *names: str) -> list[ast.Call]:
        """Every `name(...)` and `anything.name(...)`."""
        return [call for node in self.mentions(*names) if (call := self.call_of(node))]

    def call_of(self, node: ast.AST) -> ast.Call | None:
        """The call that calls `node`, if there is one."""
        parent = self.parents[node]
        return parent if type(parent) is ast.Call and parent.func is node else None

    def call_taking(self, node: ast.AST) -> ast.Call | None:
        """The call that has `node` as an argument."""
        parent = self.parents[node]
        call = self.parents[parent] if type(parent) in (ast.keyword, ast.Starred) else parent
        return call if type(call) is ast.Call and call.func is not node else None

    def attribute_of(self, node: ast.AST) -> str | None:
        """`name`, if `node` stands in `node.name`."""
        parent = self.parents[node]
        return parent.attr if type(parent) is ast.Attribute else None

    def method_call(self, node: ast.AST, *names: str) -> ast.Call | None:
        """The call `node.name(...)`, for one of these names."""
        return self.call_of(self.parents[node]) if self.attribute_of(node) in names else None

    def update_of(self, node: ast.AST) -> ast.AugAssign | None:
        """The statement `node += ...`, with any operator."""
        parent = self.parents[node]
        return parent if type(parent) is ast.AugAssign and parent.target is node else None

    def is_vararg(self, node: ast.AST) -> bool:
        """Whether the node is the `args` of `def f(*args)`."""
        return getattr(self.parents[node], "vararg", None) is node

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node is not self.tree:
            node = self.parents[node]
            yield node

    def enclosing(self, node: ast.AST, kind: type[_Node]) -> _Node | None:
        parents, tree = self.parents, self.tree
        while node is not tree:
            if isinstance(node := parents[node], kind):
                return node
        return None

    def function_of(self, node: ast.AST) -> FunctionNode | None:
        return self.enclosing(node, cast("type[ast.FunctionDef]", FunctionNode))

    def contains(self, outer: ast.AST, node: ast.AST) -> bool:
        parents, tree = self.parents, self.tree
        while node is not outer and node is not tree:
            node = parents[node]
        return node is outer

    def statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        """The list of statements that holds `statement`."""
        return self.place_of(statement)[0]

    def place_of(self, statement: ast.stmt) -> tuple[list[ast.stmt], int]:
        """That list, and the statement's index in it."""
        if statement not in self._places:
            for field in ("body", "orelse", "finalbody"):
                block = getattr(self.parents[statement], field, [])
                self._places.update((member, (block, index)) for index, member in enumerate(block))
        return self._places[statement]

    def offset(self, line: int, byte_column: int) -> int:
        start = self.line_starts[line - 1]
        before = self.text[start : start + byte_column]
        if before.isascii():
            return start + byte_column
        return start + len(before.encode()[:byte_column].decode(errors="ignore"))

    def span(self, node: ast.AST) -> Span:
        """Where `node` is in the text, without any parentheses around it or decorators above it."""
        if node is self.tree:
            return Span(0, len(self.text))
        placed: Any = node
        return Span(
            self.offset(placed.lineno, placed.col_offset), self.offset(placed.end_lineno, placed.end_col_offset)
        )

    def source(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def brief(self, node: ast.AST) -> str:
        """The node's code on one short line, for a message."""
        text = " ".join(self.source(node).split())
        return text if len(text) <= 48 else text[:45] + "..."


class Site(NamedTuple):
    """A node, with the module it is in."""

    module: Module
    node: ast.AST

    @property
    def project(self) -> Project:
        return self.module.project

    @property
    def where(self) -> str:
        """`path:line` for a message. It counts lines as they were before any fix."""
        return self.project.describe(self.module.path, self.module.span(self.node).start)


def calls_at(places: Iterable[Site]) -> list[tuple[Module, ast.Call]]:
    """The calls of those of the places that are called."""
    return [(module, call) for module, node in places if (call := module.call_of(node))]
