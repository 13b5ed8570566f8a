"""Reads `.gitignore` files, for a folder that git cannot be asked about."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# git matches a pattern against one entry at a time, while pathspec lets it match everything below as well, which
# breaks allow lists such as `*`, `!*/`, `!*.py`. A made-up last component on both sides pins the match to the entry.
_FILE, _FOLDER, _EITHER = "/\x01f", "/\x01d", "/\x01?"


class IgnoreFile(NamedTuple):
    """The patterns of one file, and the folder (with a final separator) that they are relative to."""

    prefix: str
    spec: GitIgnoreSpec


def read_ignores(folder: str) -> list[IgnoreFile]:
    """The file's patterns as a list of one, or of none if it is missing or empty."""
    path = Path(folder, ".gitignore")
    try:
        content = os.fsdecode(path.read_bytes()).removeprefix("\ufeff") if path.is_file() else ""
    except OSError:
        return []
    patterns = [_pin(line.rstrip(" ")) for line in content.splitlines() if line.strip() and not line.startswith("#")]
    if not patterns:
        return []
    spec = _compile(patterns) or _compile([pattern for pattern in patterns if _compile([pattern])])
    return [IgnoreFile(os.path.join(folder, ""), spec)] if spec else []


def is_ignored(path: str, ignores: Sequence[IgnoreFile], is_folder: bool = False) -> bool:
    """Whether an entry of a folder that is not ignored is. `ignores` runs from the outermost file inwards."""
    for prefix, spec in reversed(ignores):
        verdict = spec.check_file(path[len(prefix) :] + (_FOLDER if is_folder else _FILE)).include
        if verdict is not None:
            return verdict
    return False


def _pin(line: str) -> str:
    sign, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
    kind = _FOLDER if pattern.endswith("/") else _EITHER
    pattern = pattern.removesuffix("/")
    if pattern.endswith("/**") or pattern == "**":
        pattern += "/*"
    return f"{sign}{pattern if '/' in pattern or not pattern else f'**/{pattern}'}{kind}"


def _compile(patterns: list[str]) -> GitIgnoreSpec | None:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except Exception:  # The type differs between releases of pathspec. git skips a malformed pattern.
        return None
