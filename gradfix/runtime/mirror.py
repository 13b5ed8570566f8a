"""A stand-in for the file system, in which one version of the code can run while the real files stay as they are.

The project's Python sources are copies; everything else is a link until it is written, so data sets cost nothing.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from gradfix.model import Change
from gradfix.runtime.observations import Line
from gradfix.runtime.places import changed_statements, matching_line
from gradfix.runtime.probe.view import CACHES, STAND_IN, View

_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_DATA_SET_ENTRIES = 1000  # a folder with this many entries before its first Python file is linked as a whole


@dataclass(frozen=True, slots=True)
class Mirror:
    """`top` stands for the root of the file system. It lies in `scratch`, where the script may write freely."""

    project: Path
    top: Path
    scratch: Path

    @classmethod
    def build(cls, project: Path, top: Path, scratch: Path) -> Mirror:
        mirror = cls(project, top, scratch)
        os.symlink(STAND_IN + "/", top)
        mirror._fill(project)
        return mirror

    @classmethod
    def fresh(cls, project: Path, scratch: Path) -> Mirror:
        """One in a new folder, which also takes the records of its run."""
        return cls.build(project, Path(tempfile.mkdtemp(prefix="", dir=scratch), "tree"), scratch)

    @property
    def folder(self) -> Path:
        return self.top.parent

    @property
    def root(self) -> Path:
        return self.twin(self.project)

    def twin(self, path: Path) -> Path:
        return self.top / path.relative_to(path.anchor)

    def original(self, path: Path) -> Path:
        return Path(View(str(self.top)).original(str(path)))

    def on_disk(self, line: Line) -> Line:
        """The line of the working tree that a line of the mirror stands for."""
        path = self.original(line.path)
        if path == line.path or not (path.is_file() and line.path.is_file()):
            return Line(path, line.number)
        return Line(path, matching_line(line.number, line.path.read_bytes(), path.read_bytes()))

    def write(self, path: Path, content: bytes | None) -> None:
        """Give the twin of `path` this content; None removes it."""
        self.own(path.parent)
        twin = self.twin(path)
        twin.parent.mkdir(parents=True, exist_ok=True)
        if twin.is_dir() and not twin.is_symlink():
            shutil.rmtree(twin)
        twin.unlink(missing_ok=True)
        if content is not None:
            twin.write_bytes(content)

    def apply(self, changes: Iterable[Change]) -> None:
        for change in changes:
            self.write(self.original(change.path), change.after)

    def changed_places(self, other: Mirror, paths: Iterable[Path]) -> dict[Path, list[int]]:
        """For each of these files whose code is not that of `other`: its twin, and the statements that changed."""
        places = {}
        for path in (path for path in paths if path.suffix == ".py" and self.twin(path).is_file()):
            before = other.twin(path).read_bytes() if other.twin(path).is_file() else b""
            if (lines := changed_statements(before, self.twin(path).read_bytes())) is not None:
                places[self.twin(path)] = lines
        return places

    def own(self, path: Path) -> None:
        """Make the twins of `path` and of the folders above it the mirror's own."""
        view = View(str(self.top))
        view.own(view.locate(str(path)))

    def share(self, path: Path) -> None:
        """Lead the twin to the real thing, unless the mirror holds sources there."""
        twin = self.twin(path)
        if not self.project.is_relative_to(path) and twin.is_dir() and not any(twin.rglob("*.py")):
            self.write(path, None)
            os.symlink(STAND_IN + str(path), twin)

    def redirected(self, word: str) -> str:
        """An absolute path into the project leads into the mirror instead."""
        if not os.path.isabs(word) or "\0" in word:
            return word
        path = Path(os.path.realpath(word))
        return str(self.twin(path)) + "/" * word.endswith("/") if path.is_relative_to(self.project) else word

    def _fill(self, folder: Path) -> None:
        self.own(folder)
        for entry in _entries(folder):
            path = Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                if path != self.scratch and not _is_linked_whole(path):
                    self._fill(path)
            elif entry.name.endswith(".py") and entry.is_file() and os.access(path, os.R_OK):
                self.own(path)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if entry.name not in CACHES]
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
