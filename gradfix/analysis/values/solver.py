"""Answers questions about values that may depend on themselves, with bounded work."""

from __future__ import annotations

import ast
from collections.abc import Callable

from gradfix.analysis.syntax import Module
from gradfix.analysis.values.model import ANYTHING, NOTHING, Values, union

_MOST_DEPTH = 70
_MOST_STEPS = 2500
_MOST_PASSES = 5


class Solver:
    """Evaluates nodes in passes. A node that is met again within itself has the values of the pass before."""

    def __init__(self, evaluate: Callable[[Solver, Module, ast.AST], Values]) -> None:
        self._evaluate = evaluate
        self._settled: dict[ast.AST, tuple[Values, int]] = {}
        self._start_question()

    def _start_question(self) -> None:
        self._assumed: dict[ast.AST, Values] = {}
        self._provisional: dict[ast.AST, Values] = {}
        self._open: set[ast.AST] = set()
        self._doubts = 0
        self._steps = 0
        self._gave_up = False

    def solve(self, module: Module, node: ast.AST) -> Values:
        project = module.project
        if node not in self._settled:
            self._start_question()
            outer, project.consulted = project.consulted, module.bit
            found = self._fixpoint(module, node)
            self._settled[node] = (found if found.each else ANYTHING, project.consulted)
            project.consulted |= outer
        project.consulted |= self._settled[node][1]
        return self._settled[node][0]

    def _fixpoint(self, module: Module, node: ast.AST) -> Values:
        for _ in range(_MOST_PASSES):
            self._provisional, self._steps = {}, 0
            found = self.of(module, node)
            reached = {each: union((before, self._provisional[each])) for each, before in self._revisited()}
            if all(after == self._assumed[each] for each, after in reached.items()):
                # What a limit cut short may be answered better when it is asked directly.
                if not self._gave_up:
                    bits = module.project.consulted
                    self._settled.update((each, (got, bits)) for each, got in self._provisional.items() if got.each)
                return found
            self._assumed.update(reached)
        return union((found, ANYTHING))

    def _revisited(self) -> list[tuple[ast.AST, Values]]:
        return [(each, before) for each, before in self._assumed.items() if each in self._provisional]

    def of(self, module: Module, node: ast.AST) -> Values:
        """The values of a node, as far as this pass knows them."""
        project = module.project
        if (settled := self._settled.get(node)) is not None:
            project.consulted |= settled[1]
            return settled[0]
        if (found := self._provisional.get(node)) is not None:
            self._doubts += 1
            return found
        if node in self._open:
            self._doubts += 1
            return self._assumed.setdefault(node, NOTHING)
        if len(self._open) > _MOST_DEPTH or self._steps > _MOST_STEPS or project.is_full:
            self._doubts += 1
            self._gave_up = True
            return ANYTHING
        doubts = self._doubts
        self._steps += 1
        self._open.add(node)
        outer, project.consulted = project.consulted, module.bit
        found = self._evaluate(self, module, node)
        self._open.remove(node)
        if doubts == self._doubts and found.each:
            self._settled[node] = (found, project.consulted)
        else:
            self._provisional[node] = found
        project.consulted |= outer
        return found
