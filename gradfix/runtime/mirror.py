"""A stand-in for the project, in which one version of the code can run while the working tree stays as it is.

Python sources are copies; every other file is a link, so data sets cost nothing. The folders above the project are
mirrored too, since scripts read paths such as `../data`.
"""

from __future__ import annotations

import difflib
import os
import shutil
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from gradfix.model import Change
from gradfix.runtime.child import Sandbox, Script
from gradfix.runtime.observations import Line

_CACHES = frozenset({"__pycache__", ".pytest_cache"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_DATA_SET_ENTRIES = 1000  # a folder with this many entries before its first Python file is linked as a whole


@dataclass(frozen=True, slots=True)
class Mirror:
    """`top` stands for the root of the file system."""

    project: Path
    top: Path

    @classmethod
    def build(cls, project: Path, top: Path, scratch: Path) -> Mirror:
        mirror = cls(project, top)
        top.symlink_to(project.anchor)
        mirror._open(project.parent)
        mirror._fill(project, scratch)
        return mirror

    @property
    def root(self) -> Path:
        return self.twin(self.project)

    def twin(self, path: Path) -> Path:
        return self.top / path.relative_to(path.anchor)

    def original(self, path: Path) -> Path:
        return Path(self.project.anchor, path.relative_to(self.top)) if path.is_relative_to(self.top) else path

    def on_disk(self, line: Line) -> Line:
        """The line of the working tree that a line of the mirror stands for."""
        path = self.original(line.path)
        if path == line.path or not (path.is_file() and line.path.is_file()):
            return Line(path, line.number)
        ran, kept = ([text.strip() for text in each.read_bytes().splitlines()] for each in (line.path, path))
        index = line.number - 1
        while index < len(ran) and ran[index].startswith(b"@"):  # a function is placed on its first decorator
            index += 1
        for _, start, end, kept_start, kept_end in difflib.SequenceMatcher(None, ran, kept).get_opcodes():
            if start <= index < end:
                return Line(path, max(1, min(kept_start + index - start + 1, kept_end)))
        return Line(path, line.number)

    def write(self, path: Path, content: bytes | None) -> None:
        """Give the twin of `path` this content; None removes it."""
        self._open(path.parent)
        twin = self.twin(path)
        if twin.is_dir() and not twin.is_symlink():
            shutil.rmtree(twin)
        twin.unlink(missing_ok=True)
        if content is not None:
            twin.write_bytes(content)

    def apply(self, changes: Iterable[Change]) -> None:
        for change in changes:
            self.write(self.original(change.path), change.after)

    def prepare(self, script: Script) -> tuple[Script, Sandbox]:
        """The script as it is run here: absolute paths into the project lead into the mirror instead."""
        cwd = Path.cwd()
        self._open(cwd)
        command = tuple(self._redirect(word) for word in script.command)
        return replace(script, command=command), Sandbox(self.project, self.root, self.twin(cwd))

    def _redirect(self, word: str) -> str:
        if not os.path.isabs(word) or "\0" in word:
            return word
        path = Path(os.path.realpath(word))
        return str(self.twin(path)) + "/" * word.endswith("/") if path.is_relative_to(self.project) else word

    def _open(self, folder: Path) -> None:
        """Make the twins of `folder` and of those above it real folders, so that a write stays in the mirror."""
        for each in (*reversed(folder.parents), folder):
            twin = self.twin(each)
            if twin.is_dir() and not twin.is_symlink():
                continue
            twin.unlink(missing_ok=True)
            twin.mkdir()
            for entry in _entries(each):
                (twin / entry.name).symlink_to(entry.path)

    def _fill(self, folder: Path, scratch: Path) -> None:
        self._open(folder)
        for entry in _entries(folder):
            path = Path(entry.path)
            twin = self.twin(path)
            if entry.is_symlink():
                if (target := Path(os.path.realpath(path))).is_relative_to(self.project):
                    twin.unlink(missing_ok=True)
                    twin.symlink_to(self.twin(target))
            elif entry.is_dir():
                if path != scratch and not _is_linked_whole(path):
                    self._fill(path, scratch)
            elif entry.name.endswith(".py") and entry.is_file() and os.access(path, os.R_OK):
                twin.unlink(missing_ok=True)
                shutil.copyfile(path, twin)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if entry.name not in _CACHES]
    except OSError:
        return []


def _is_linked_whole(folder: Path) -> bool:
    """Whether the folder holds none of the project's code: it is hidden, an environment, or data."""
    if folder.name.startswith(".") or any(os.path.exists(folder / mark) for mark in _ENVIRONMENT_MARKS):
        return True
    waiting, seen = deque([folder]), 0
    while waiting and seen < _DATA_SET_ENTRIES:
        entries = _entries(waiting.popleft())
        if any(entry.name.endswith(".py") for entry in entries):
            return False
        seen += len(entries)
        waiting.extend(Path(entry.path) for entry in entries if entry.is_dir(follow_symlinks=False))
    return seen >= _DATA_SET_ENTRIES
