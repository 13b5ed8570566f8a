"""What is known of a value while a `volatile` flag is followed, and how that knowledge combines."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto

from gradfix.analysis.syntax import Site
from gradfix.analysis.volatile.conditions import Condition


class Plain(Enum):
    """A value that is not volatile. An inert one certainly has no graph; a live one may."""

    INERT = auto()
    LIVE = auto()


class Certainty(IntEnum):
    """`FAINT` is for results that are only sometimes volatile. They have no graph left to save."""

    FAINT = auto()
    UNSURE = auto()
    SURE = auto()


@dataclass(frozen=True)
class Taint:
    """A value that `flags` made volatile, or a container of one. `when` is None if that holds always.

    An input is the flagged tensor itself, with nothing computed from it. `as_target` marks a result in which the input
    was only what a live value is compared with, and `is_loss` any result of such a comparison. `parts` are a
    container's items by key; `any_item` is any item of a series.
    """

    flags: frozenset[Site]
    when: Condition | None = None
    certainty: Certainty = Certainty.SURE
    is_input: bool = True
    as_target: bool = False
    is_loss: bool = False
    is_mixed: bool = False
    parts: tuple[tuple[object, Value], ...] = ()
    any_item: Taint | None = None

    @property
    def holds_live(self) -> bool:
        return any(item is Plain.LIVE or (isinstance(item, Taint) and item.holds_live) for _, item in self.parts)

    def doubted(self) -> Taint:
        certainty = min(self.certainty, Certainty.UNSURE if self.is_input else Certainty.FAINT)
        return self.within(self.when, certainty)

    def within(self, when: Condition | None, certainty: Certainty) -> Taint:
        """The same value under another condition."""

        def inner(item: Taint) -> Taint:
            if item.when != self.when:
                return item.within(None, min(certainty, item.doubted().certainty))
            return item.within(when, min(certainty, item.certainty))

        parts = tuple((key, inner(item) if isinstance(item, Taint) else item) for key, item in self.parts)
        any_item = self.any_item and inner(self.any_item)
        return replace(self, when=when, certainty=certainty, parts=parts, any_item=any_item)

    def item(self, key: object = None) -> Value:
        """What indexing or iterating gives."""
        if self.any_item:
            return self.any_item
        if key is not None and key in (known := dict(self.parts)):
            return known[key]
        whole = replace(self, parts=(), is_mixed=False)
        return whole.doubted() if self.is_mixed else whole


Value = Plain | Taint


def tainted(values: Iterable[Value]) -> list[Taint]:
    return [value for value in values if isinstance(value, Taint)]


def may_be_live(value: Value) -> bool:
    if isinstance(value, Taint):
        is_doubtful = value.when is not None or value.certainty < Certainty.SURE
        return is_doubtful or any(may_be_live(part) for _, part in value.parts)
    return value is Plain.LIVE


def combined(taints: Sequence[Taint]) -> Taint:
    """One volatile operand was enough, so the strongest decides."""
    certainty = max(taint.certainty for taint in taints)
    conditions = {taint.when for taint in taints if taint.certainty is certainty}
    result = Taint(
        frozenset[Site]().union(*(taint.flags for taint in taints)),
        next(iter(conditions)) if len(conditions) == 1 else None,
        certainty,
        is_input=any(taint.is_input for taint in taints),
        as_target=all(taint.as_target for taint in taints),
        is_loss=any(taint.is_loss for taint in taints),
    )
    return result if len(conditions) == 1 or None in conditions else result.doubted()


def container(items: Sequence[tuple[object, Value]]) -> Value:
    values = [value for _, value in items]
    if not (taints := tainted(values)):
        return Plain.LIVE if Plain.LIVE in values else Plain.INERT
    is_mixed = len(taints) < len(values) or any(taint.is_mixed for taint in taints)
    parts = tuple(items) if is_mixed or items[0][0] is not None else ()
    return replace(combined(taints), is_mixed=is_mixed, parts=parts)


def series(item: Value) -> Value:
    if not isinstance(item, Taint):
        return item
    return replace(item, parts=((None, item),) if item.is_mixed else (), any_item=item)


def joined(first: Value, second: Value, test: Condition | None = None) -> Value:
    """The value after a branch: `first` if `test` held, else `second`."""
    if isinstance(first, Taint) and isinstance(second, Taint):
        parts = tuple((key, item if key is None else joined(item, second.item(key))) for key, item in first.parts)
        both = replace(first, flags=first.flags | second.flags, is_input=first.is_input or second.is_input, parts=parts)
        if first.when != second.when:
            return both.within(None, both.certainty).doubted()
        return both.within(first.when, min(first.certainty, second.certainty))
    if isinstance(second, Taint):
        return joined(second, first, test and ~test)
    if not isinstance(first, Taint):
        return first if first is second else Plain.LIVE
    if test and first.when in (None, test):
        return first.within(test, first.certainty)
    return first.doubted()


@dataclass(frozen=True)
class Doubt:
    """Why these flags cannot be replaced. `reason` finishes a sentence, and has `{}` for the place."""

    flags: frozenset[Site]
    site: Site
    reason: str


@dataclass
class Effects:
    """What one statement does, without the statements inside it.

    `needs` are the volatile operands of computations that would record a graph today. `builds` says that something
    else here may record one that is wanted, and `calls_out` that this happens in code out of sight. A statement is
    entangled if it gives both kinds of result, and deferred if its computation runs later. It `leaks` if a live value
    leaves the function.
    """

    needs: list[Taint] = field(default_factory=list)
    builds: bool = False
    calls_out: bool = False
    is_entangled: bool = False
    is_deferred: bool = False
    leaks: bool = False
    doubts: list[Doubt] = field(default_factory=list)
    trained_targets: list[Taint] = field(default_factory=list)
    cleared: Taint | None = None
    kept: list[tuple[ast.expr, Taint]] = field(default_factory=list)
    passed: list[tuple[Site, Taint]] = field(default_factory=list)
