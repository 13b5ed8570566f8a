"""Tells the differences that rounding makes between two releases from those that a migration makes.

A deep network can turn the last digit of one sum into another winner of a max or a ReLU, and so into a gradient that is
off by far more than any fixed tolerance. A third run, with each layer's result disturbed a little, shows how far.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any

from gradfix.runtime.observations import Record
from gradfix.runtime.tensors import with_spread


def with_spreads(events: Iterable[Record], disturbed: Iterable[Record]) -> Iterator[Record]:
    """The events, in which each tensor knows how far it moved in the disturbed run."""
    return map(_annotated, events, chain(disturbed, repeat(None)))


def _annotated(part: Any, twin: Any) -> Any:
    if isinstance(part, dict) and isinstance(twin, dict):
        if "numbers" in part:
            return with_spread(part, twin)
        return {key: _annotated(value, twin.get(key)) for key, value in part.items()}
    if isinstance(part, list) and isinstance(twin, list) and len(part) == len(twin):
        return list(map(_annotated, part, twin))
    return part
