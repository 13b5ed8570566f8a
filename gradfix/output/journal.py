"""The record of a write in progress, from which a later run finishes or undoes it.

A journal may have come with a cloned repository, so it is never trusted. It holds no content: what a file
becomes, and the empty copy that lets a new file be taken back, must lie beside it already, under a name derived here.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gradfix.model import Change, GradfixError

# Version 1.1 brought new files. A write that has none keeps to version 1, which older releases can settle.
VERSIONS = (1, 1.1)
# The journal's name is its state, so that changing it is atomic and needs no free space.
UNDO = ".gradfix-undo"
REDO = ".gradfix-redo"


@dataclass(frozen=True, slots=True)
class Entry:
    """One file of a write, with the digests of its two contents. `in_place` is for a file with hard links."""

    path: Path
    before: str
    after: str
    in_place: bool
    tag: str
    is_new: bool = False

    @property
    def new_copy(self) -> Path:
        return self.path.with_name(f".gradfix-{self.tag}.new")

    @property
    def old_copy(self) -> Path:
        return self.path.with_name(f".gradfix-{self.tag}.old")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def entry_for(change: Change) -> Entry:
    is_linked = not change.is_new and change.path.stat().st_nlink > 1
    return Entry(
        change.path, digest(change.before), digest(change.after), is_linked, os.urandom(8).hex(), change.is_new
    )


def create_journal(journal: Path, entries: Sequence[Entry]) -> None:
    files = [
        {
            "path": str(entry.path.relative_to(journal.parent) if journal.parent in entry.path.parents else entry.path),
            "before": entry.before,
            "after": entry.after,
            "in_place": entry.in_place,
            "tag": entry.tag,
            **({"is_new": True} if entry.is_new else {}),
        }
        for entry in entries
    ]
    version = 1.1 if any(entry.is_new for entry in entries) else 1
    with open(journal, "x", encoding="ascii") as file:
        file.write(json.dumps({"version": version, "seal": _seal(journal), "files": files}, indent=1))
        file.flush()
        os.fsync(file.fileno())


def read_journal(journal: Path) -> list[Entry]:
    """The entries of a journal, or `GradfixError` if it is not one to act on."""
    if not stat.S_ISREG(journal.lstat().st_mode):
        raise _refusal(journal, "is not a regular file")
    try:
        record = json.loads(journal.read_bytes())
    except (ValueError, RecursionError):
        if journal.name == UNDO:
            return []  # The kill came while the journal was being written, before anything else.
        raise _refusal(journal, "is damaged") from None
    try:
        if record["version"] not in VERSIONS:
            raise _refusal(journal, "was written by another version of gradfix")
        is_original = record["seal"] == _seal(journal)
        return [_read_entry(journal, item, is_original) for item in record["files"]]
    except (KeyError, TypeError, ValueError):
        raise _refusal(journal, "is damaged") from None


def _read_entry(journal: Path, item: dict[str, Any], is_original: bool) -> Entry:
    path = journal.parent / item["path"]
    if not re.fullmatch("[0-9a-f]{16}", item["tag"]) or not path.name or b"\0" in os.fsencode(path):
        raise ValueError(item)
    if not is_original and not _is_project_source(Path(os.path.realpath(path)), journal.parent):
        raise _refusal(journal, "was copied here, and names a file that is not a source file of this project")
    in_place = is_original and bool(item["in_place"])
    return Entry(path, item["before"], item["after"], in_place, item["tag"], bool(item.get("is_new")))


def _is_project_source(path: Path, root: Path) -> bool:
    if root not in path.parents or path.suffix.lower() not in (".py", ".ipynb"):
        return False
    return not any(part.startswith(".") or part == "site-packages" for part in path.relative_to(root).parts)


def _seal(journal: Path) -> str:
    """What a copy of the journal does not share with it: its place and its inode."""
    return digest(os.fsencode(f"{journal.parent}:{journal.lstat().st_ino}"))


def _refusal(journal: Path, reason: str) -> GradfixError:
    return GradfixError(f"{journal} {reason}, so gradfix will not act on it; check the project, then delete that file")
