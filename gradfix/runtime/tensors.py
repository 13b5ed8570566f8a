"""Compares recorded tensors. A recording holds all the values of a small tensor, and a digest of a large one."""

from __future__ import annotations

import base64
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field

from gradfix.runtime.observations import Record

Tensor = Record | None  # None stands for a missing gradient, which equals zeros
_SPREADS = 3  # how many times the effect of a small disturbance may be put down to rounding
_MOST_EXCUSED = 0.02  # as a share of a tensor that is more than noise


@dataclass(frozen=True, slots=True)
class Mismatch:
    """The worst pair of numbers, or the two shapes if they differ."""

    before: float = math.nan
    after: float = math.nan
    shapes: tuple[list[int], list[int]] | None = None

    @property
    def error(self) -> float:
        return abs(self.after - self.before)

    @property
    def relative_error(self) -> float:
        return self.error / abs(self.before) if self.before else math.inf


@dataclass(frozen=True, slots=True)
class Tolerance:
    """`excused` gathers the differences beyond it that rounding accounts for, as shares of their tensors."""

    rtol: float
    atol: float
    excused: list[float] = field(default_factory=list, compare=False)

    def mismatch(self, before: Tensor, after: Tensor) -> Mismatch | None:
        if before == after:
            return None
        if before and after and _extent(before) != _extent(after):
            return Mismatch(shapes=(before["shape"], after["shape"]))
        old, new = _numbers(before), _numbers(after)
        if before and after and len(old) != len(new):  # one is complex or sparse
            return Mismatch(shapes=(before["shape"], after["shape"]))
        pairs = zip(old or [0.0] * len(new), new or [0.0] * len(old), strict=True)
        # Rounding errors follow the size of the terms, so an entry that cancels to nearly zero is given the same room.
        finite = [abs(number) for number in old if math.isfinite(number)]
        typical = sorted(finite)[len(finite) // 2] if finite else 0.0
        wrong = [Mismatch(*pair) for pair in pairs if not self._close(*pair, typical)]
        if wrong and old and after and "spread" in after and math.dist(old, new) <= _SPREADS * after["spread"]:
            size = math.hypot(*old)
            share = 0.0 if size <= _SPREADS * after["spread"] else math.dist(old, new) / size
            if share <= _MOST_EXCUSED:
                self.excused.append(share)
                return None
        return max(wrong, key=lambda mismatch: math.inf if math.isnan(mismatch.error) else mismatch.error, default=None)

    def _close(self, old: float, new: float, typical: float) -> bool:
        if not (math.isfinite(old) and math.isfinite(new)):
            return old == new or (math.isnan(old) and math.isnan(new))
        return abs(new - old) <= self.atol + self.rtol * max(abs(old), typical)

    def pair(self, before: Sequence[Tensor], after: Sequence[Tensor], labels: Labels | None = None) -> dict[int, int]:
        """Find the counterpart of each tensor, although a migration may reorder, add or drop some.

        Equal values pair first, then equal shapes; within each, equal labels come first, and then the order.
        """
        old_labels, new_labels = labels or ([None] * len(before), [None] * len(after))
        pairs: dict[int, int] = {}
        free = dict(enumerate(after))
        for by_value, by_label in ((True, True), (True, False), (False, True), (False, False)):
            for index, old in enumerate(before):
                candidates = (
                    position
                    for position, new in free.items()
                    if _extent(old) == _extent(new)
                    and (not by_label or old_labels[index] == new_labels[position])
                    and (not by_value or not self.mismatch(old, new))
                )
                if index not in pairs and (found := next(candidates, None)) is not None:
                    pairs[index] = found
                    del free[found]
        return pairs


Labels = tuple[Sequence[object], Sequence[object]]


def with_spread(tensor: Record, disturbed: Record) -> Record:
    numbers, others = _numbers(tensor), _numbers(disturbed)
    return {**tensor, "spread": math.dist(numbers, others)} if len(numbers) == len(others) else tensor


def is_finite(tensor: Tensor) -> bool:
    return all(map(math.isfinite, _numbers(tensor)))


def is_all_nan(tensor: Tensor) -> bool:
    numbers = _numbers(tensor)
    return bool(numbers) and all(map(math.isnan, numbers))


def _extent(tensor: Tensor) -> list[int] | None:
    """The shape without its ones: releases disagree on whether a reduction keeps them."""
    return [size for size in tensor["shape"] if size != 1] if tensor else None


def _numbers(tensor: Tensor) -> tuple[float, ...]:
    packed = base64.b64decode(tensor["numbers"]) if tensor else b""
    return struct.unpack(f"<{len(packed) // 8}d", packed)
