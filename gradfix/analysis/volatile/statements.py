"""Follows volatile values through the statements of one function or script."""

import ast
from collections.abc import Mapping
from functools import reduce

from gradfix.analysis.names import class_of_method
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    all_parameters,
    assigned_value,
    falls_through,
    per_round,
    reaching,
)
from gradfix.analysis.volatile.calls import Calls
from gradfix.analysis.volatile.conditions import Condition
from gradfix.analysis.volatile.flags import assigned_flag
from gradfix.analysis.volatile.places import variable_key
from gradfix.analysis.volatile.taint import (
    Certainty,
    Effects,
    Plain,
    Taint,
    Value,
    combined,
    joined,
    may_be_live,
    series,
    tainted,
)
from gradfix.analysis.volatile.training import may_train
from gradfix.analysis.volatile.wrappers import truth

Scope = FunctionNode | ast.Module


class ScopeFlow(Calls):
    """`by_statement` holds what each statement does, and `bound` the value that each assigned name was given."""

    def __init__(self, module: Module, scope: Scope, seeds: Mapping[ast.AST, Taint], given: Plain = Plain.LIVE) -> None:
        super().__init__(module, seeds)
        self.scope = scope
        self.by_statement: dict[ast.stmt, Effects] = {}
        self.bound: dict[ast.Name, Value] = {}
        self._results: dict[ast.AST, tuple[Value, frozenset[Condition]]] = {}
        for parameter in all_parameters(scope) if isinstance(scope, FunctionNode) else ():
            self.state[parameter.arg] = seeds.get(parameter, given)
        self._run(scope.body)

    def _run(self, body: list[ast.stmt]) -> None:
        self._block(body)

    @property
    def result(self) -> Taint | None:
        """What a call of the function gives, if that may be volatile."""
        found = [(value, facts) for value, facts in self._results.values() if isinstance(value, Taint)]
        if not found:
            return None
        result = reduce(joined, list[Value](value for value, _ in found))
        others = [facts for value, facts in self._results.values() if not isinstance(value, Taint)]
        if others:
            common = frozenset.intersection(*(facts for _, facts in found))
            deciding = [fact for fact in common if all(~fact in facts for facts in others)]
            result = joined(result, Plain.LIVE, deciding[0] if deciding else None)
        assert isinstance(result, Taint)
        return result

    def is_pure(self, function: Site) -> bool:
        return _is_pure(function)

    def evaluate(self, node: ast.expr) -> Value:
        if not isinstance(node, ast.Yield | ast.YieldFrom) or not node.value:
            return super().evaluate(node)
        value = self.outcome(self.evaluate(node.value))
        self._give_back(node, series(value) if isinstance(node, ast.Yield) else value)
        return Plain.LIVE

    def bind(self, target: ast.expr, value: Value) -> None:
        super().bind(target, value)
        if isinstance(target, ast.Name):
            self.bound[target] = value

    def _give_back(self, node: ast.AST, value: Value) -> None:
        self._results[node] = (value, self.facts)
        self.effects.leaks |= may_be_live(value)

    def _block(self, block: list[ast.stmt]) -> None:
        for statement in block:
            self.effects = self.by_statement[statement] = Effects()
            self._statement(statement)

    def _statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign() if flag := assigned_flag(self.module, statement):
                self._set_flag(statement, flag.value)
            case ast.Assign() | ast.AnnAssign() if statement.value:
                value = self.outcome(self.evaluate(statement.value))
                for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                    self._assign(target, value, statement.value)
            case ast.AugAssign():
                value = self.outcome(self.operate([statement.target, statement.value]))
                self.effects.leaks |= value is Plain.LIVE and self._is_argument(statement.target)
                self.bind(statement.target, value)
            case ast.Return() if statement.value:
                value = self.outcome(self.evaluate(statement.value))
                if not isinstance(statement.value, ast.Constant):
                    self._give_back(statement, value)
            case ast.Expr():
                self.evaluate(statement.value)
            case ast.If():
                self.cut([statement.test])
                self._alternatives([statement.body, statement.orelse], self.test(statement.test))
            case ast.For() | ast.AsyncFor() | ast.While():
                self._loop(statement)
            case ast.With() | ast.AsyncWith():
                self.cut([item.context_expr for item in statement.items])
                for item in statement.items:
                    if item.optional_vars:
                        self.bind(item.optional_vars, Plain.LIVE)
                self._block(statement.body)
            case ast.Try() | ast.TryStar():
                handlers = [handler.body for handler in statement.handlers]
                self._alternatives([statement.body + statement.orelse, *handlers])
                self._block(statement.finalbody)
            case ast.Match():
                self._alternatives([[], *(case.body for case in statement.cases)])
            case ast.Assert():
                self.cut([statement.test])
            case ast.Global() | ast.Nonlocal():
                self.effects.leaks = True

    def _is_argument(self, node: ast.expr) -> bool:
        bindings = reaching(self.module, node) if isinstance(node, ast.Name) else []
        return any(isinstance(binding.node, ast.arg) for binding in bindings)

    def _assign(self, target: ast.expr, value: Value, source: ast.expr) -> None:
        if isinstance(target, ast.Attribute) and target.attr == "requires_grad" and truth(source) is not False:
            for taint in tainted([self.evaluate(target.value)]):
                self.differentiate(taint, target)
            self.bind(target.value, Plain.LIVE)
        else:
            self.bind(target, value)

    def _set_flag(self, statement: ast.Assign, tensor: ast.expr) -> None:
        old, site = self.evaluate(tensor), Site(self.module, statement)
        if truth(statement.value) is not False:
            if new := self.flagged(site, statement.value):
                if not self._is_one_tensor(tensor):
                    self.doubt(new, statement, "it is not clear which code reads the tensor that is flagged at {}")
                self.bind(tensor, combined([new, *tainted([old])]))
        elif isinstance(old, Taint):
            self.effects.cleared = old
            if old.certainty < Certainty.SURE or old.is_mixed or not variable_key(tensor):
                self.doubt(old, statement, "the flag that is cleared at {} is not always set")
            self.bind(tensor, Plain.LIVE if old.when else Plain.INERT)

    def _is_one_tensor(self, tensor: ast.expr) -> bool:
        """A loop variable, or a second name for a tensor, hides where else the flag was seen."""
        if not isinstance(tensor, ast.Name):
            return False
        nodes = [binding.node for binding in reaching(self.module, tensor)]
        values = [assigned_value(self.module, node) for node in nodes if not isinstance(node, ast.arg)]
        unpacked = [node for node in nodes if isinstance(self.module.statement_of(node), ast.For)]
        return bool(nodes) and not unpacked and not any(isinstance(value, ast.Name | ast.Attribute) for value in values)

    def _alternatives(self, blocks: list[list[ast.stmt]], test: Condition | None = None) -> None:
        """Run one of the blocks. With a test there are two, and it holds in the first."""
        state, facts, ends = self.state, self.facts, []
        for block in blocks:
            fact = test and (test if block is blocks[0] else ~test)
            self.state, self.facts = dict(state), facts | {fact} if fact else facts
            self._block(block)
            if falls_through(block):
                ends.append((self.state, self.facts))
        if not ends:
            return
        self.state, self.facts = ends[0]
        holds = test if test in self.facts else None
        for other, other_facts in ends[1:]:
            self.state = {key: self._after_branch(key, other, holds) for key in (*self.state, *other)}
            self.facts &= other_facts

    def _after_branch(self, key: str, other: dict[str, Value], test: Condition | None) -> Value:
        first, second = self.state.get(key), other.get(key)
        if first is second or ("." not in key and not (first and second)):
            return first or second or Plain.LIVE
        return joined(first or Plain.LIVE, second or Plain.LIVE, test)

    def _loop(self, loop: ast.For | ast.AsyncFor | ast.While) -> None:
        header, facts = self.effects, self.facts
        item = self.cut([loop.test]) if isinstance(loop, ast.While) else self.outcome(self.element(loop.iter))
        for _ in range(2):
            before, self.effects = dict(self.state), header
            if not isinstance(loop, ast.While):
                self.bind(loop.target, item)
            self._block(loop.body)
            after, self.facts = self.state, self.facts & facts
            carried = {key: _carried(before[key], after[key]) for key in before if key in after}
            if all(before[key] == value for key, value in carried.items()):
                break
            self.state = {**before, **carried}
        self.state = {key: _after_loop(before.get(key), value) for key, value in after.items()}
        self._block(loop.orelse)


class _PurityFlow(ScopeFlow):
    """Follows a function with graphless arguments, up to the first statement that brings in a graph."""

    is_inert = True

    def _run(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self.by_statement.clear()
            self._block([statement])
            if any(effects.builds or effects.leaks or effects.needs for effects in self.by_statement.values()):
                self.is_inert = False
                return


@per_round(on_cycle=True)
def _is_pure(function: Site) -> bool:
    """Whether a helper computes with its arguments alone, so that it brings in no graph of its own."""
    if not isinstance(function.node, FunctionNode) or class_of_method(*function):
        return False
    flow = _PurityFlow(function.module, function.node, {}, Plain.INERT)
    return flow.is_inert and not flow.result and not may_train(function)


def _carried(first: Value, later: Value) -> Value:
    """A value at the top of a loop. What is volatile only from the second pass on changes nothing there."""
    if isinstance(later, Taint) and not isinstance(first, Taint):
        return later.within(later.when, Certainty.FAINT) if first is Plain.LIVE or not later.any_item else first
    return joined(first, later)


def _after_loop(before: Value | None, after: Value) -> Value:
    """A loop is taken to run at least once."""
    return joined(before, after) if isinstance(before, Taint) and not isinstance(after, Taint) else after
