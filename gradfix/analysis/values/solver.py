"""Answers questions about values that may depend on themselves. No node is worked out for a second question."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from heapq import heappop, heappush
from typing import Any

from gradfix.analysis.limits import DEEPEST_EVALUATION, MOST_CHANGES
from gradfix.analysis.syntax import Module, Project, Site
from gradfix.analysis.values.model import ANYTHING, NOTHING, UNKNOWN, Value, Values, one_of


class _Cell:
    """A node whose values may still change, with the nodes that have read them."""

    __slots__ = ("changes", "is_open", "is_waiting", "key", "module", "order", "readers", "values")

    def __init__(self, module: Module, key: Any, order: int) -> None:
        self.module, self.key, self.order = module, key, order
        self.values, self.changes = NOTHING, 0
        self.readers: set[_Cell] = set()
        self.is_open = self.is_waiting = False


class Solver:
    """Evaluates nodes on demand. Those on a cycle start as nothing, and are evaluated again until none changes."""

    def __init__(self, evaluate: Callable[[Solver, Module, ast.AST], Values], project: Project) -> None:
        self._evaluate = evaluate
        # Kept with the project's other conclusions, so that an edit drops those that rest on it.
        self._settled: dict[Any, tuple[Values, int]] = project.memo[Solver]
        self._cells: dict[Hashable, _Cell] = {}
        self._stack: list[_Cell] = []
        self._waiting: list[tuple[int, int, _Cell]] = []
        self._count = 0

    def solve(self, module: Module, node: ast.AST) -> Values:
        project = module.project
        if node not in self._settled:
            self._cells, self._stack, self._waiting = {}, [], []
            outer, project.consulted = project.consulted, module.bit
            self._visit(module, node)
            while self._waiting:
                sweep, _, cell = heappop(self._waiting)
                cell.is_waiting = False
                self._update(cell, sweep)
            self._settled.update((key, (cell.values, project.consulted)) for key, cell in self._cells.items())
            project.consulted |= outer
        found, consulted = self._settled[node]
        project.consulted |= consulted
        return found if found.each else ANYTHING

    def of(self, module: Module, node: Hashable) -> Values:
        """The values of a node, as far as they are known yet."""
        if node not in self._settled and node not in self._cells:
            if module.project.is_full:
                return ANYTHING
            self._visit(module, node)
        if settled := self._settled.get(node):
            module.project.consulted |= settled[1]
            return settled[0]
        cell, reader = self._cells[node], self._stack[-1]
        cell.readers.add(reader)
        reader.is_open = True
        return cell.values

    def shared(self, compute: Callable[..., Values], site: Site, *more: Hashable) -> Values:
        """`compute(solver, site, *more)`, worked out once for all the nodes that need it."""
        return self.of(site.module, (compute, site, *more))

    def guess(self, is_doubtful: Callable[[], bool] = lambda: True) -> None:
        """Note that the node at hand gets its usual value, which nothing proves. Only `Witness` listens, and asks."""

    def _visit(self, module: Module, key: Hashable) -> None:
        self._count += 1
        cell = self._cells[key] = _Cell(module, key, self._count)
        if len(self._stack) > DEEPEST_EVALUATION:
            self._put_off(cell, 0)
            return
        project = module.project
        outer, project.consulted = project.consulted, module.bit
        self._update(cell, 0)
        if not cell.is_open:
            self._settled[key] = (self._cells.pop(key).values, project.consulted)
        project.consulted |= outer

    def _update(self, cell: _Cell, sweep: int) -> None:
        self._stack.append(cell)
        key = cell.key
        found = key[0](self, *key[1:]) if type(key) is tuple else self._evaluate(self, cell.module, key)
        self._stack.pop()
        if cell.changes > MOST_CHANGES:
            found = one_of(Value(value.kind, value.dtype) for value in (*found.each, *cell.values.each, UNKNOWN))
        if found.each != cell.values.each:
            cell.values, cell.changes = found, cell.changes + 1
            for reader in cell.readers:
                self._put_off(reader, sweep + (reader.order >= cell.order))

    def _put_off(self, cell: _Cell, sweep: int) -> None:
        """A sweep takes the nodes that were found last first, since the others mostly read them."""
        if not cell.is_waiting:
            cell.is_waiting = True
            heappush(self._waiting, (sweep, -cell.order, cell))


class Witness(Solver):
    """Evaluates one node again, to tell which others it read and whether it guessed."""

    def __init__(self, solver: Solver, site: Site) -> None:
        self._solver = solver
        self.inputs: list[Site] = []
        self.has_guessed = False
        solver._evaluate(self, *site)

    def of(self, module: Module, node: Any) -> Values:
        if type(node) is tuple:
            found: Values = node[0](self, *node[1:])
            return found
        self.inputs.append(Site(module, node))
        return self._solver.solve(module, node)

    def guess(self, is_doubtful: Callable[[], bool] = lambda: True) -> None:
        self.has_guessed = self.has_guessed or is_doubtful()
