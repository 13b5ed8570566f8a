"""Follows volatile values through one expression. In PyTorch 0.3, one volatile operand made the result volatile."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from gradfix.analysis.graph import key_of, origins
from gradfix.analysis.syntax import Comprehension, Site, is_literal, walk
from gradfix.analysis.volatile.conditions import Condition, condition_of
from gradfix.analysis.volatile.detached import SIZE_QUERIES
from gradfix.analysis.volatile.places import Places, variable_key
from gradfix.analysis.volatile.taint import Certainty, Plain, Taint, Value, combined, container, joined, series, tainted

_GRAPHLESS_ATTRIBUTES = SIZE_QUERIES | {"data", "grad", "volatile"}
_GRAPH_QUERIES = ("requires_grad", "grad_fn")


class Expressions(Places):
    def call(self, node: ast.Call) -> Value:
        raise NotImplementedError

    def evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.Name() | ast.Attribute():
                return self._read(node)
            case ast.Call():
                return self.call(node)
            case ast.BinOp(ast.Constant(str()), ast.Mod() | ast.Add(), formatted):
                return self.cut([formatted])
            case ast.BinOp():
                return self.operate([node.left, node.right], is_difference=isinstance(node.op, ast.Sub))
            case ast.UnaryOp() if not isinstance(node.op, ast.Not):
                return self.operate([node.operand])
            case ast.Subscript():
                return self._subscript(node)
            case ast.Starred() | ast.Await():
                return self.evaluate(node.value)
            case ast.NamedExpr():
                self.bind(node.target, value := self.evaluate(node.value))
                return value
            case ast.Tuple() | ast.List() | ast.Set():
                is_fixed = not any(isinstance(element, ast.Starred) for element in node.elts)
                return container([(i if is_fixed else None, self.evaluate(item)) for i, item in enumerate(node.elts)])
            case ast.Dict():
                pairs = zip(node.keys, node.values, strict=True)
                return container([(key_of(key), self.evaluate(value)) for key, value in pairs])
            case ast.IfExp():
                return self._choice(node)
            case ast.BoolOp():
                return reduce(joined, map(self.evaluate, node.values))
            case ast.Lambda() | ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._nested(node)
        return self.cut([child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)])

    def cut(self, operands: Sequence[ast.expr]) -> Value:
        """Evaluate the operands of something whose result has no graph, so that theirs is not missed."""
        before = self.effects.builds, self.effects.calls_out
        for operand in operands:
            self.evaluate(operand)
        self.effects.builds, self.effects.calls_out = before
        return Plain.INERT

    def operate(self, operands: Sequence[ast.expr], is_difference: bool = False) -> Value:
        before = self.effects.builds, self.effects.calls_out
        values = [self.operand(operand) for operand in operands]
        return self.compute(values, before, as_target=is_difference)

    def operand(self, node: ast.expr) -> Value:
        value = self.evaluate(node)
        found = origins(Site(self.module, node)) if value is Plain.LIVE else ()
        return Plain.INERT if found and all(is_literal(origin) for _, origin in found) else value

    def compute(self, values: Sequence[Value], before: tuple[bool, bool], as_target: bool = False) -> Value:
        """The result of an operation. `before` is what the statement had built before the operands were evaluated."""
        is_live = Plain.LIVE in values or any(taint.holds_live for taint in tainted(values))
        if not (taints := tainted(values)):
            self.effects.builds |= is_live
            return Plain.LIVE if is_live else Plain.INERT
        operand = combined(taints)
        is_target = operand.as_target or (as_target and is_live and all(taint.is_input for taint in taints))
        if is_live:
            self.effects.needs.append(operand)
        if operand.certainty is Certainty.SURE:
            self.effects.builds, self.effects.calls_out = before
        else:
            self.effects.builds |= is_live
        is_loss = operand.is_loss or is_target or (as_target and values[0] is Plain.LIVE)
        return replace(operand, is_input=operand.is_input and not is_live, as_target=is_target, is_loss=is_loss)

    def _read(self, node: ast.Name | ast.Attribute) -> Value:
        if known := self.state.get(variable_key(node) or "") or self.seeds.get(node):
            return self.on_this_path(known)
        if isinstance(node, ast.Name):
            return Plain.LIVE
        if node.attr in _GRAPH_QUERIES:
            # The answer depends on the graph, so one that is built for it is wanted.
            self.evaluate(node.value)
            self.effects.is_entangled |= self.effects.builds and bool(self.effects.needs)
            return Plain.INERT
        fields = dict(getattr(self.state.get(variable_key(node.value) or ""), "parts", ()))
        if node.attr in _GRAPHLESS_ATTRIBUTES and node.attr not in fields:
            return self.cut([node.value])
        owner = self.evaluate(node.value)
        return owner.item(node.attr) if isinstance(owner, Taint) else Plain.LIVE

    def _subscript(self, node: ast.Subscript) -> Value:
        before = self.effects.builds, self.effects.calls_out
        whole, key = self.evaluate(node.value), key_of(node.slice)
        if isinstance(whole, Taint):
            self.cut([node.slice])
            return whole if isinstance(node.slice, ast.Slice) and not whole.parts else whole.item(key)
        if isinstance(key, str):
            return whole
        index = self.evaluate(node.slice)
        return self.compute([whole, index if isinstance(index, Taint) else Plain.INERT], before)

    def _choice(self, node: ast.IfExp) -> Value:
        self.cut([node.test])
        test, facts = self.test(node.test), self.facts
        values = []
        for branch, fact in ((node.body, test), (node.orelse, test and ~test)):
            self.facts = facts | {fact} if fact else facts
            count = len(self.effects.needs)
            values.append(self.evaluate(branch))
            self.effects.needs[count:] = tainted(joined(need, Plain.LIVE, fact) for need in self.effects.needs[count:])
        self.facts = facts
        return joined(values[0], values[1], test)

    def test(self, node: ast.expr) -> Condition | None:
        found = condition_of(self.module, node)
        return found if isinstance(found, Condition) else None

    def _nested(self, node: ast.Lambda | Comprehension) -> Value:
        """A lambda stands for what it returns."""
        state, facts, count = dict(self.state), self.facts, len(self.effects.needs)
        if isinstance(node, ast.Lambda):
            local = [given.arg for given in node.args.args]
            self.state.update(dict.fromkeys(local, Plain.LIVE))
            value = self.evaluate(node.body)
            value = value if isinstance(value, Taint) else Plain.LIVE
        else:
            local = [part.id for loop in node.generators for part in walk(loop.target) if isinstance(part, ast.Name)]
            for loop in node.generators:
                self.bind(loop.target, self.element(loop.iter))
                self.cut(loop.ifs)
            value = series(self.evaluate(node.value if isinstance(node, ast.DictComp) else node.elt))
        self.state, self.facts = state, facts

        def outside(taint: Taint) -> Taint:
            is_local = taint.when and not taint.when.reads.isdisjoint(local)
            return taint.within(None, taint.certainty).doubted() if is_local else taint

        self.effects.needs[count:] = map(outside, self.effects.needs[count:])
        is_lazy = isinstance(node, ast.Lambda) or (
            isinstance(node, ast.GeneratorExp) and not isinstance(self.module.parent(node), ast.Call)
        )
        self.effects.is_deferred |= is_lazy and len(self.effects.needs) > count
        return outside(value) if isinstance(value, Taint) else value

    def element(self, iterable: ast.expr) -> Value:
        value = self.evaluate(iterable)
        return value.item() if isinstance(value, Taint) else value
