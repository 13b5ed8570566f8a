"""The variables, attributes and containers that hold volatile values at one point of a function."""

import ast
from collections.abc import Mapping

from gradfix.analysis.graph import key_of
from gradfix.analysis.syntax import Module, Site
from gradfix.analysis.volatile.conditions import Condition
from gradfix.analysis.volatile.taint import Doubt, Effects, Plain, Taint, Value, container, may_be_live, series


def variable_key(node: ast.AST) -> str | None:
    """`x` or `self.x`: the name under which a place is tracked."""
    if isinstance(node, ast.Attribute):
        owner = variable_key(node.value)
        return owner and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


class Places:
    """`seeds` are the nodes that get a volatile value from another function. `facts` hold on the current path."""

    def __init__(self, module: Module, seeds: Mapping[ast.AST, Taint]) -> None:
        self.module = module
        self.seeds = seeds
        self.state: dict[str, Value] = {}
        self.facts: frozenset[Condition] = frozenset()
        self.effects = Effects()

    def on_this_path(self, value: Value) -> Value:
        if not isinstance(value, Taint) or not value.when:
            return value
        if ~value.when in self.facts:
            return Plain.LIVE
        return value.within(None, value.certainty) if value.when in self.facts else value

    def doubt(self, taint: Taint, node: ast.AST, reason: str) -> None:
        self.effects.doubts.append(Doubt(taint.flags, Site(self.module, node), reason))

    def bind(self, target: ast.expr, value: Value) -> None:
        """Give a value to a variable, or its items to several."""
        if isinstance(target, ast.Tuple | ast.List):
            is_fixed = not any(isinstance(element, ast.Starred) for element in target.elts)
            for index, element in enumerate(target.elts):
                self.bind(element, value.item(index if is_fixed else None) if isinstance(value, Taint) else value)
        elif isinstance(target, ast.Starred):
            self.bind(target.value, value)
        elif isinstance(target, ast.Subscript):
            self.store_in(target.value, value, key_of(target.slice))
        elif key := variable_key(target):
            self._forget(key)
            self.state[key] = value
            if isinstance(target, ast.Attribute):
                self._keep(target, value)

    def store_in(self, holder: ast.expr, value: Value, key: object = None) -> None:
        """Put a value into a container, or into a part of a tensor."""
        while isinstance(holder, ast.Subscript):
            holder, key = holder.value, None
        self.outcome(value)
        name = variable_key(holder)
        old = self.state.get(name or "", Plain.LIVE)
        self.effects.builds |= old is Plain.LIVE and not isinstance(value, Taint)
        if old is Plain.LIVE or isinstance(holder, ast.Attribute):
            self._keep(holder, value)
        if not name or value is Plain.INERT:
            return
        if isinstance(key, str):
            parts = old.parts if isinstance(old, Taint) and old.parts else ((None, old),)
            self.state[name] = container([*parts, (None, Plain.INERT), (key, value)])
        elif old is Plain.INERT:
            self.state[name] = series(value)
        elif not (isinstance(old, Taint) and isinstance(value, Taint) and old.flags >= value.flags):
            self.state[name] = container([(None, old), (None, value)])

    def outcome(self, value: Value) -> Value:
        """Note a value that outlives the statement."""
        self.effects.is_entangled |= isinstance(value, Taint) and self.effects.builds
        return value

    def _keep(self, holder: ast.expr, value: Value) -> None:
        self.effects.leaks |= may_be_live(value)
        if isinstance(value, Taint):
            self.effects.kept.append((holder, value))

    def _forget(self, key: str) -> None:
        """A condition that reads a variable says nothing once that has a new value."""
        self.facts = frozenset(fact for fact in self.facts if key not in fact.reads)
        for name, value in list(self.state.items()):
            if name.startswith(f"{key}."):
                del self.state[name]
            elif isinstance(value, Taint) and value.when and key in value.when.reads:
                self.state[name] = value.within(None, value.certainty).doubted()
