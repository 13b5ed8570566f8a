"""The names that type comments use. Only mypy reads this file."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

__all__ = ["Any", "Callable", "Iterator", "Place", "Record", "Sequence", "Wrapper"]

Place = tuple[str, int]
Record = dict[str, Any]
Wrapper = Callable[..., Any]
