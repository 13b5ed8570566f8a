"""The frozen data that every layer shares."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class GradfixError(Exception):
    """A command cannot do its job: bad usage or configuration, a missing path, a failed write."""


class Safety(StrEnum):
    """Whether a repair is applied by default, with `--unsafe-fixes`, or never."""

    SAFE = "safe"
    UNSAFE = "unsafe"
    MANUAL = "manual"


class Span(NamedTuple):
    """A range of characters in a file's text."""

    start: int
    end: int


class Replacement(NamedTuple):
    """New text for a range of characters."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces a range with new text and copied spans. Other edits inside a copied span still apply to it."""

    path: Path
    start: int
    end: int
    parts: tuple[str | Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Fix:
    """All the edits of one repair, across files, and the files that they need. They are made together or not at all."""

    safety: Safety
    edits: tuple[Edit, ...] = ()
    new_files: tuple[Change, ...] = ()

    @classmethod
    def safe(cls, *edits: Iterable[Edit]) -> Fix:
        return cls(Safety.SAFE, tuple(edit for group in edits for edit in group))

    @classmethod
    def unsafe(cls, *edits: Iterable[Edit]) -> Fix:
        return cls(Safety.UNSAFE, tuple(edit for group in edits for edit in group))


MANUAL = Fix(Safety.MANUAL)


class Place(NamedTuple):
    """A position in a file on disk, from 1. In a notebook, `line` counts within `cell`."""

    line: int
    column: int
    source_line: str
    cell: int | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """One place that is wrong or outdated. `fixed` says whether the plan's changes repair it."""

    path: Path
    line: int
    column: int
    code: str
    rule: str
    message: str
    fix: Safety
    fixed: bool = False
    source_line: str = ""
    cell: int | None = None


@dataclass(frozen=True, slots=True)
class Change:
    """The whole content of one file, as it was read and as it should be. `before` is empty for a file that `is_new`."""

    path: Path
    before: bytes
    after: bytes
    is_new: bool = False


@dataclass(frozen=True, slots=True)
class Plan:
    """What a run found and would change. Paths are absolute.

    `findings` holds everything, placed in the files as they are. `remaining` holds what `changes` leave, placed in the
    files as they will be. `notes` are sentences for the summary.
    """

    findings: tuple[Finding, ...] = ()
    remaining: tuple[Finding, ...] = ()
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()


class Spot(NamedTuple):
    """A finding, known by its rule and its line on disk."""

    path: Path
    line: int
    code: str


class Expression(NamedTuple):
    """A piece of code, known by what fixes around it leave alone: its line on disk, its function and its text."""

    path: Path
    line: int
    function: str
    text: str


class Seen(NamedTuple):
    """A value in a run. `parts` are the first items of a container, and `classes` the library classes of an object."""

    kind: str
    type: str = ""
    dtype: str = ""
    shape: tuple[int, ...] = ()
    grad: bool = False
    parts: tuple[Seen, ...] = ()
    classes: tuple[str, ...] = ()
    is_saved: bool = False  # by the operation that made it, for its backward


class Failure(NamedTuple):
    """An error in a run, the code that raised it, and by their text the values in that statement.

    One that `follows_a_cut` came after a loop was cut short, and may be due to that.
    """

    culprit: Expression
    message: str
    values: Mapping[str, Seen]
    follows_a_cut: bool = False


@dataclass(frozen=True, slots=True)
class Guidance:
    """What runs of the user's script have taught.

    If `only` is given, no other fix is made. The unsafe fixes in `unsafe` are made too. Where `observed` is given, even
    empty, the analysis notes what it would like a run to tell.
    """

    only: frozenset[Spot] | None = None
    unsafe: frozenset[Spot] = frozenset()
    observed: Mapping[Expression, frozenset[Seen]] | None = None
    failures: tuple[Failure, ...] = ()


@dataclass(frozen=True, slots=True)
class Settings:
    """The options of a run. Rules are chosen by code, code prefix or name; an empty `select` means the defaults.

    The patterns in `exclude` and `per_file_ignores` use `.gitignore` syntax, relative to `base` (by default the working
    directory). `jobs` is the most processes to use; None means one a core. `from_python` is 2 or 3. `guidance` is
    private to gradfix.
    """

    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    per_file_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    base: Path | None = None
    unsafe_fixes: bool = False
    keep_callable: bool = False
    from_torch: tuple[int, int] | None = None
    jobs: int | None = 1
    guidance: Guidance = Guidance()
    from_python: int | None = None
    trust_checkpoints: bool = False
