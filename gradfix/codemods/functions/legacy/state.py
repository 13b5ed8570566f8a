"""Which attributes of a legacy instance belong to one call, and which outlive it."""

import ast
from dataclasses import dataclass, field

from gradfix.analysis.names import (
    class_of_method,
    find_member,
    is_class,
    is_super_call,
    meaning,
    parameter_attributes,
    project_lineage,
)
from gradfix.analysis.syntax import (
    Module,
    Site,
    assigned_value,
    falls_through,
    has_decorator,
    is_none,
    is_target,
    per_round,
    positional_parameters,
    uses_after,
    walk,
)

ENTRY_POINTS = ("forward", "backward")


def receiver(method: ast.FunctionDef) -> ast.arg | None:
    """The parameter that stands for the instance. A half-migrated `forward` keeps it in spite of `@staticmethod`."""
    is_static = has_decorator(method, "staticmethod") and method.name not in ENTRY_POINTS
    parameters = positional_parameters(method)
    return None if is_static or has_decorator(method, "classmethod") or not parameters else parameters[0]


def self_uses(module: Module, method: ast.FunctionDef) -> list[ast.Name]:
    return uses_after(module, receiver(method))


def self_accesses(module: Module, method: ast.FunctionDef) -> list[ast.Attribute]:
    """Each `self.name` in the method."""
    return parameter_attributes(module, receiver(method))


def inherited_calls(module: Module, method: ast.FunctionDef) -> list[ast.Call]:
    """Each `super().name(...)` and `Base.name(self, ...)` in the method."""
    uses = self_uses(module, method)
    return [
        node
        for node in walk(method)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if is_super_call(node.func.value) or (node.args and node.args[0] in uses and _is_a_class(module, node.func))
    ]


def _is_a_class(module: Module, func: ast.Attribute) -> bool:
    return func.attr == "__init__" or is_class(meaning(module, func.value))


@dataclass
class Effects:
    """What a method and the methods it calls do to the instance's attributes.

    `found` are read before this run has set them, and `settled` are set on every path.
    """

    found: set[str] = field(default_factory=set)
    stored: set[str] = field(default_factory=set)
    settled: set[str] = field(default_factory=set)
    methods: list[Site] = field(default_factory=list)


@per_round()
def effects(cls: Site, name: str) -> Effects:
    """The effects of running a method on an instance of exactly this class."""
    tracer = _Tracer(cls)
    tracer.effects.settled = tracer.run(find_member(cls, name), set())
    return tracer.effects


class _Tracer:
    def __init__(self, cls: Site) -> None:
        self.effects = Effects()
        self._cls = cls
        self._running: list[Site] = []
        self._returned: list[list[set[str]]] = []

    def run(self, method: Site | None, settled: set[str]) -> set[str]:
        if not method or not isinstance(method.node, ast.FunctionDef) or method in self._running:
            return settled
        self.effects.methods += [] if method in self.effects.methods else [method]
        self._running.append(method)
        self._returned.append([])
        at_end = self._block(method.node.body, settled)
        self._running.pop()
        exits = self._returned.pop() + [at_end] * falls_through(method.node.body)
        return set.intersection(*exits) if exits else at_end

    def _block(self, block: list[ast.stmt], settled: set[str]) -> set[str]:
        for statement in block:
            settled = self._statement(statement, settled)
        return settled

    def _statement(self, statement: ast.stmt, settled: set[str]) -> set[str]:
        if isinstance(statement, ast.If):
            settled = self._evaluate(statement.test, settled)
            ends = [(self._block(branch, settled), branch) for branch in (statement.body, statement.orelse)]
            return set.intersection(*[end for end, block in ends if falls_through(block)] or [settled])
        if isinstance(statement, ast.With):
            for item in statement.items:
                settled = self._evaluate(item, settled)
            return self._block(statement.body, settled)
        if isinstance(statement, ast.For | ast.While):
            for header in (statement.iter, statement.target) if isinstance(statement, ast.For) else (statement.test,):
                self._evaluate(header, settled)
            self._block(statement.body + statement.orelse, settled)
            return settled
        after = self._evaluate(statement, settled)
        if any(isinstance(node, ast.Return) for node in walk(statement)):
            self._returned[-1].append(settled if hasattr(statement, "body") else after)
        return settled if hasattr(statement, "body") else after

    def _evaluate(self, node: ast.AST, settled: set[str]) -> set[str]:
        module, method = self._running[-1]
        assert isinstance(method, ast.FunctionDef)
        inside, stored = set(walk(node)), set()
        for access in (access for access in _accesses(module, method) if access in inside):
            if isinstance(access.ctx, ast.Load) or module.update_of(access):
                self.effects.found |= {access.attr} - settled
                settled = self.run(find_member(self._cls, access.attr), settled)
            if not isinstance(access.ctx, ast.Load):
                stored.add(access.attr)
        for call in (inherited for inherited in _inherited(module, method) if inherited in inside):
            settled = self.run(self._inherited_method(call), settled)
        self.effects.stored |= stored
        return settled | stored

    def _inherited_method(self, call: ast.Call) -> Site | None:
        assert isinstance(call.func, ast.Attribute)
        running = self._running[-1]
        if not is_super_call(call.func.value):
            owner = meaning(running.module, call.func.value)
            return find_member(owner, call.func.attr) if isinstance(owner, Site) else None
        order, owner = project_lineage(self._cls), class_of_method(*running)
        later = order[order.index(owner) + 1 :] if owner in order else []
        return next((found for base in later if (found := find_member(base, call.func.attr))), None)


_accesses = per_round()(self_accesses)
_inherited = per_round()(inherited_calls)


def lasting_attributes(cls: Site) -> set[str]:
    """The attributes that one call writes and a later call on the same instance may read."""
    forward, backward = effects(cls, "forward"), effects(cls, "backward")
    written = forward.stored | backward.stored
    carried = (backward.found - forward.settled) & (backward.stored | _given_a_value(cls))
    return written & (forward.found | carried)


def _given_a_value(cls: Site) -> set[str]:
    """The attributes that start as something other than None."""
    return {access.attr for module, access in stores_of(cls, "__init__") if not is_none(assigned_value(module, access))}


def stores_of(cls: Site, name: str) -> list[tuple[Module, ast.Attribute]]:
    """Each `self.x = ...` that running a method may come to."""
    methods = [(module, node) for module, node in effects(cls, name).methods if isinstance(node, ast.FunctionDef)]
    return [(module, access) for module, node in methods for access in self_accesses(module, node) if is_target(access)]
