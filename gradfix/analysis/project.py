"""The files under one root, read and parsed only when a question needs them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from gradfix.analysis.module import Module
from gradfix.model import Settings
from gradfix.source.discovery import find_files
from gradfix.source.draft import Draft, open_draft

_WORD = re.compile(r"\w+")
# Scanning every text is cheaper than indexing it until about this many words have been asked for.
_SCANS_BEFORE_INDEXING = 150


class Project:
    """`targets` are the files that may be reported and written; the others are only read."""

    def __init__(self, root: Path, targets: Iterable[Path], settings: Settings) -> None:
        self.root = root
        self.targets = frozenset(targets)
        self.settings = settings
        self.is_ignored: Callable[[Path, str], bool] = lambda path, code: False
        self.memo: dict[object, Any] = {}
        self.lasting: dict[object, Any] = {}
        self.parsed_size = 0
        self._drafts: dict[Path, Draft] = {}
        self._modules: dict[Path, Module | None] = {}
        self._edited: set[Path] = set()
        self._word_index: dict[str, list[Path]] | None = None
        self._scans: dict[str, list[Path]] = {}

    @property
    def project(self) -> Project:
        return self

    @cached_property
    def paths(self) -> list[Path]:
        return sorted({*find_files(self.root), *self.targets}, key=str)

    def draft(self, path: Path) -> Draft:
        if path not in self._drafts:
            self._drafts[path] = open_draft(path)
        return self._drafts[path]

    def text(self, path: Path) -> str:
        return self.draft(path).text

    def module(self, path: Path) -> Module | None:
        """The parsed file, with any Python 2 syntax repaired; None if it cannot be read or parsed."""
        if path not in self._modules:
            draft = self.draft(path)
            tree = draft.parse()
            self._modules[path] = Module(self, path, draft.text, tree) if tree else None
            self.parsed_size += len(draft.text)
        return self._modules[path]

    def mentioning(self, word: str) -> list[Path]:
        """The files in which `word` stands as a whole word, in code or not."""
        if word not in self._scans:
            whole_word = re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w)")
            self._scans[word] = [path for path in self._may_mention(word) if whole_word.search(self.text(path))]
        return self._scans[word]

    def modules_mentioning(self, word: str) -> list[Module]:
        return [module for path in self.mentioning(word) if (module := self.module(path))]

    def _may_mention(self, word: str) -> list[Path]:
        if self._word_index is None:
            if len(self._scans) < _SCANS_BEFORE_INDEXING:
                return self.paths
            self._word_index = defaultdict(list)
            for path in self.paths:
                for each in set(_WORD.findall(self.text(path))):
                    self._word_index[each].append(path)
        return self._word_index.get(word, [])

    def is_writable(self, path: Path) -> bool:
        if path not in self.targets:
            return False
        return not (self.is_ignored(path, "GF301") and self.module(path) and self.draft(path).python2_repairs)

    def describe(self, path: Path, offset: int) -> str:
        place = self.draft(path).place_on_disk(offset)
        name = path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.name
        return f"{name}:{place.line}" if place.cell is None else f"{name}:cell {place.cell}:{place.line}"

    def update(self, draft: Draft) -> None:
        """Take in a file's new text, and drop what was concluded from the old one."""
        path = draft.path
        if self._word_index is not None:
            for word in set(_WORD.findall(draft.text)).difference(_WORD.findall(self.text(path))):
                self._word_index[word] = sorted({*self._word_index[word], path}, key=str)
        self._drafts[path] = draft
        self._edited.add(path)
        if self._modules.pop(path, None):
            self.parsed_size -= len(draft.text)
        self.memo.clear()
        self._scans.clear()

    def forget(self) -> None:
        """Drop every tree, to bound memory. They are parsed again when needed."""
        self.memo.clear()
        self._modules.clear()
        self.parsed_size = 0

    def as_found(self) -> Project:
        """The project before any fix."""
        if not self._edited:
            return self
        original = Project(self.root, self.targets, self.settings)
        original.lasting = self.lasting
        original._drafts = {path: draft.as_found() for path, draft in self._drafts.items()}
        return original
