"""What the libraries have dropped since 2018, as `scripts/measure_api.py` measured it.

`changes.tsv` has a line for each module, which is parsed when a file uses that module. It lists the names that are
`gone`, those that `moved` (by new module, or `=full.name`), and the classes and functions that `changed`. A change
may be the name of another that it equals.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class SignatureChange:
    """The first `kept` positions mean what they did, and `moved` are the old names of the others.

    Today's function takes `most` arguments by position. `required` are the new ones, each with its position.
    """

    lost: list[str] = field(default_factory=list)
    renamed: dict[str, str] = field(default_factory=dict)
    kept: int = 0
    most: int = 0
    moved: list[str] = field(default_factory=list)
    required: list[tuple[int, str]] = field(default_factory=list)


@cache
def _lines() -> dict[str, str]:
    lines = Path(__file__).with_name("changes.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


@cache
def _record(owner: str) -> Any:
    return json.loads(_lines().get(owner, "{}"))


def is_gone(name: str) -> bool:
    """Whether the module has lost this name. The names inside a lost module are not listed."""
    owner, _, last = name.rpartition(".")
    return owner in _lines() and last in _record(owner).get("gone", ())


def successor(name: str) -> str | None:
    """Another path that led to the very same object, and that is still there."""
    owner, _, last = name.rpartition(".")
    for place, names in _record(owner).get("moved", {}).items() if owner in _lines() else ():
        if last in names:
            return place[1:] if place.startswith("=") else f"{place}.{last}".lstrip(".")
    return None


def _change(name: str) -> Any:
    owner, _, last = name.rpartition(".")
    found = _record(owner).get("changed", {}).get(last, {}) if owner in _lines() else {}
    return _change(found) if isinstance(found, str) else found


@lru_cache(maxsize=4096)
def signature_change(name: str) -> SignatureChange | None:
    """What became of the parameters of a function, a class, or a method given as `module.Class.method`."""
    cls, _, method = name.rpartition(".")
    found = _change(name).get("call") or _change(cls).get("signatures", {}).get(method)
    return SignatureChange(**found) if found else None


def has_lost_member(cls: str, name: str, is_called: bool) -> bool:
    """A lost method counts only where it is called, since a data frame may have a column of that name."""
    change = _change(cls)
    is_method = name in change.get("methods", ())
    return name in change.get("attributes", ()) or (is_method and (is_called or not cls.startswith("pandas.")))


@cache
def _owners() -> dict[str, list[str]]:
    return {library: list(group) for library, group in groupby(_lines(), lambda owner: owner.partition(".")[0])}


def _classes_in(library: str) -> Iterator[tuple[str, Any]]:
    names = (f"{owner}.{last}" for owner in _owners().get(library, ()) for last in _record(owner).get("changed", {}))
    return ((name, _change(name)) for name in names)


@cache
def lost_members(library: str) -> dict[str, list[str]]:
    """By member name, the classes of the library that have lost it."""
    found = defaultdict(list)
    for cls, change in _classes_in(library):
        for name in (*change.get("methods", ()), *change.get("attributes", ())):
            found[name].append(cls)
    return dict(found)


@cache
def changed_methods(library: str) -> dict[str, list[str]]:
    """By method name, the classes of the library in which its parameters have changed."""
    found = defaultdict(list)
    for cls, change in _classes_in(library):
        for name in change.get("signatures", ()):
            found[name].append(cls)
    return dict(found)
