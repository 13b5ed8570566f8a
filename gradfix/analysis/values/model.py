"""What is known about a value: its kind, element type and rank, on today's PyTorch."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from gradfix.analysis.limits import MOST_POSSIBILITIES
from gradfix.analysis.names import External
from gradfix.analysis.syntax import Site


class Kind(StrEnum):
    TENSOR = auto()
    ARRAY = auto()
    NUMBER = auto()
    STRING = auto()
    SHAPE = auto()
    NONE = auto()
    SEQUENCE = auto()
    MAPPING = auto()
    MODULE = auto()
    OTHER = auto()
    UNKNOWN = auto()


class Dtype(IntEnum):
    """Element types, in the order in which arithmetic promotes them."""

    BOOL = auto()
    BYTE = auto()
    INTEGER = auto()
    HALF = auto()
    FLOAT = auto()
    DOUBLE = auto()

    @property
    def is_floating(self) -> bool:
        return self >= Dtype.HALF


class Value(NamedTuple):
    """One thing that an expression may be.

    `single` says that a tensor has one element, even if its rank is not 0 or not known. `origin` is the literal,
    definition or constructor call that gives a container, callable or instance its contents. A sequence that a
    library made has `parts` instead: one for each position, or just one for all of them. A value of UNKNOWN kind
    may still have an element type or a rank: `x > 0` is boolean and `x.sum()` has rank 0, whatever `x` is.
    """

    kind: Kind
    dtype: Dtype | None = None
    rank: int | None = None
    single: bool = False
    origin: Site | External | None = None
    parts: tuple[Value, ...] = ()

    @property
    def has_one_element(self) -> bool:
        return self.single or self.rank == 0 or self.kind is Kind.NUMBER

    def with_dtype(self, dtype: Dtype | None) -> Value:
        return Value(self.kind, dtype, self.rank, self.single)

    def with_rank(self, rank: int | None) -> Value:
        return Value(self.kind, self.dtype, rank if rank is None or rank >= 0 else None)


# It is never changed, but a frozen class takes three times as long to make.
@dataclass(slots=True, unsafe_hash=True)
class Values:
    """Everything that an expression is seen to be."""

    each: frozenset[Value]

    def certainly(self, *kinds: Kind) -> bool:
        for value in self.each:
            if value.kind not in kinds:
                return False
        return bool(self.each)

    def seen_as(self, *kinds: Kind) -> bool:
        return not {value.kind for value in self.each}.isdisjoint(kinds)

    @property
    def dtype(self) -> Dtype | None:
        found = {value.dtype for value in self.each}
        return found.pop() if len(found) == 1 else None

    @property
    def rank(self) -> int | None:
        found = {value.rank for value in self.each}
        return found.pop() if len(found) == 1 else None

    def only(self, *kinds: Kind) -> Values:
        return Values(frozenset(value for value in self.each if value.kind in kinds))

    def without(self, *kinds: Kind) -> Values:
        kept = [value for value in self.each if value.kind not in kinds]
        return self if len(kept) == len(self.each) else Values(frozenset(kept))

    def map(self, change: Callable[[Value], Value]) -> Values:
        return one_of(map(change, self.each))

    def expand(self, change: Callable[[Value], Values]) -> Values:
        return change(*self.each) if len(self.each) == 1 else union(map(change, self.each))


def one_of(values: Iterable[Value]) -> Values:
    found = frozenset(values)
    return Values(found if len(found) <= MOST_POSSIBILITIES else frozenset(Value(value.kind) for value in found))


def just(value: Value) -> Values:
    return Values(frozenset((value,)))


def union(groups: Iterable[Values]) -> Values:
    found = list(groups)
    return found[0] if len(found) == 1 else one_of([value for group in found for value in group.each])


def sequence(*parts: Value) -> Value:
    return Value(Kind.SEQUENCE, parts=parts)


def as_tensor(value: Value) -> Value:
    """The value, given that it is used as a tensor."""
    if value.kind is Kind.UNKNOWN:
        return Value(Kind.TENSOR, value.dtype, value.rank)
    return value if value.kind is Kind.TENSOR else TENSOR


UNKNOWN = Value(Kind.UNKNOWN)
TENSOR = Value(Kind.TENSOR)
ARRAY = Value(Kind.ARRAY)
NUMBER = Value(Kind.NUMBER)
BOOLEAN = Value(Kind.NUMBER, Dtype.BOOL)
INTEGER = Value(Kind.NUMBER, Dtype.INTEGER)
REAL = Value(Kind.NUMBER, Dtype.FLOAT)
STRING = Value(Kind.STRING)
SHAPE = Value(Kind.SHAPE)
NONE = Value(Kind.NONE)
OTHER = Value(Kind.OTHER)
# Anything that comes of a data frame, which has many of a tensor's methods.
PANDAS = Value(Kind.UNKNOWN, origin=External("pandas"))
# Their methods are looked up under these names.
SET = Value(Kind.OTHER, origin=External("builtins.set"))
TEXT_FILE = Value(Kind.OTHER, origin=External("io.TextIOBase"), parts=(STRING,))

ANYTHING = just(UNKNOWN)
# What a cycle contributes before anything is known about it.
NOTHING = Values(frozenset())
