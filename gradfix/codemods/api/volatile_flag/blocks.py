"""Chooses the statements, or the whole function, to run without gradients."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gradfix.analysis.syntax import FunctionNode, Module, Site, is_target, walk
from gradfix.analysis.volatile import Condition, ScopeFlow, Taint, may_train, variable_key
from gradfix.rewrite.statements import share_a_cell


class Block(NamedTuple):
    """Statements that record no graph, always or under a condition. A lone `def` stands for its whole body."""

    module: Module
    statements: tuple[ast.stmt, ...]
    when: Condition | None
    flags: frozenset[Site]


def suspends(statement: ast.stmt) -> bool:
    """A gradient mode that is set across a `yield` leaks into the caller."""
    return any(isinstance(node, ast.Yield | ast.YieldFrom | ast.Await) for node in walk(statement))


def is_all_evaluation(flow: ScopeFlow, wanted: Mapping[ast.stmt, Taint]) -> bool:
    """Whether nothing in the function has a use for a graph."""
    if not isinstance(flow.scope, ast.FunctionDef) or any(taint.when for taint in wanted.values()):
        return False
    if any(effects.calls_out or effects.leaks or effects.is_deferred for effects in flow.by_statement.values()):
        return False
    return not may_train(Site(flow.module, flow.scope))


def blocks_for(flow: ScopeFlow, wanted: Mapping[ast.stmt, Taint]) -> list[Block]:
    """The fewest runs of statements that hold the wanted ones, and nothing that needs its graph."""
    if wanted and is_all_evaluation(flow, wanted):
        assert isinstance(flow.scope, FunctionNode)
        return [Block(flow.module, (flow.scope,), None, _flags(list(wanted.values())))]
    return list(_Runs(flow, wanted).within(flow.scope.body))


def _flags(taints: Sequence[Taint]) -> frozenset[Site]:
    return frozenset[Site]().union(*(taint.flags for taint in taints))


def _inner_blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    if isinstance(statement, FunctionNode | ast.ClassDef):
        return []
    clauses = [*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    blocks = [getattr(statement, field, []) for field in ("body", "orelse", "finalbody")]
    return [*filter(None, blocks), *(clause.body for clause in clauses)]


def _with_inner(statement: ast.stmt) -> list[ast.stmt]:
    children = [child for block in _inner_blocks(statement) for child in block]
    return [statement, *(inner for child in children for inner in _with_inner(child))]


class _Runs:
    def __init__(self, flow: ScopeFlow, wanted: Mapping[ast.stmt, Taint]) -> None:
        self._flow, self._wanted = flow, wanted

    def within(self, block: list[ast.stmt]) -> Iterator[Block]:
        position = 0
        while position < len(block):
            run = self._run_from(block[position:])
            if len(run) > 1 or (run and (run[0] in self._wanted or self._has_inline_body(run[0]))):
                taints = [taint for statement in run for taint in self._taints(statement)]
                yield Block(self._flow.module, tuple(run), taints[0].when, _flags(taints))
            elif self._taints(block[position]):
                yield from (found for inner in _inner_blocks(block[position]) for found in self.within(inner))
            position += len(run) or 1

    def _run_from(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """The longest run that begins with the first statement, and begins and ends with wanted code."""
        if not (first := self._taints(statements[0])):
            return []
        length = 0
        for count, statement in enumerate(statements, 1):
            if not share_a_cell(self._flow.module, statements[0], statement):
                break
            if not any(map(self._taints, statements[count - 1 :])) or not self._fits(statement, first[0].when):
                break
            length = count if self._taints(statement) else length
        return statements[:length]

    def _taints(self, statement: ast.stmt) -> list[Taint]:
        return [self._wanted[inner] for inner in _with_inner(statement) if inner in self._wanted]

    def _fits(self, statement: ast.stmt, when: Condition | None) -> bool:
        is_definition = isinstance(statement, FunctionNode | ast.ClassDef)
        if is_definition or any(taint.when != when for taint in self._taints(statement)):
            return False
        effects = [self._flow.by_statement[inner] for inner in _with_inner(statement)]
        if any(effect.builds or effect.cleared for effect in effects) or suspends(statement):
            return False
        stored = filter(is_target, walk(statement)) if when and statement not in self._wanted else ()
        if when and any(variable_key(target) in when.reads for target in stored):
            return False
        return not may_train(Site(self._flow.module, statement))

    def _has_inline_body(self, statement: ast.stmt) -> bool:
        return any(inner[0].lineno == statement.lineno for inner in _inner_blocks(statement))
