"""The files under one root, read and parsed only when a question needs them."""

from __future__ import annotations

import gc
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, reduce
from operator import or_
from pathlib import Path
from typing import Any

from gradfix.analysis.limits import LEAST_PARSED, MOST_PARSED, PARSING_MARGIN
from gradfix.analysis.syntax.module import Module
from gradfix.model import Settings
from gradfix.source.discovery import find_files
from gradfix.source.draft import Draft, open_draft

# Scanning every text is cheaper than indexing it until about this many words have been asked for.
_SCANS_BEFORE_INDEXING = 100
# Words share these bits. Two that collide only cause a needless second check.
_WORD_BITS = 509
# The bit in `consulted` of a conclusion that rests on a walk which ran out of steps.
CUT_SHORT = 1 << _WORD_BITS


def _word_bit(word: str) -> int:
    return 1 << zlib.crc32(word.encode(errors="replace")) % _WORD_BITS


class Project:
    """`targets` are the files that may be reported and written; the others are only read.

    `consulted` gathers a bit for each file that is read and each word that is searched for, so that a conclusion can be
    kept until one of the files changes, or one of the words enters or leaves a file.
    """

    bit = 0

    def __init__(self, root: Path, targets: Iterable[Path], settings: Settings) -> None:
        self.root = root
        self.targets = frozenset(targets)
        self.settings = settings
        self.is_ignored: Callable[[Path, str], bool] = lambda path, code: False
        self.project = self
        self.consulted = 0
        self.memo: dict[object, dict[object, tuple[Any, int]]] = defaultdict(dict)
        # The questions that are being answered, and the answers that rest on one of them, with that one's position.
        self.unsettled: dict[object, tuple[Any, int, int]] = {}
        self.cycle_start = self.depth = 0
        self.lasting: dict[object, Any] = {}
        self.parsed_size = 0
        self._drafts: dict[Path, Draft] = {}
        self._modules: dict[Path, Module | None] = {}
        self._vocabularies: list[tuple[Path, str]] = []
        self._is_edited = False
        self._word_index: dict[str, list[Path]] | None = None
        self._scans: dict[str, tuple[list[Path], int]] = {}

    @cached_property
    def paths(self) -> list[Path]:
        # The targets go in first, so that each file has one Path: equal ones are slow to compare.
        return sorted({*self.targets, *find_files(self.root, use_gitignore=False)}, key=str)

    @cached_property
    def _numbers(self) -> dict[Path, int]:
        return {path: number for number, path in enumerate(self.paths, _WORD_BITS + 1)}

    def bit_of(self, path: Path) -> int:
        return 1 << self._numbers.get(path, 0)

    def draft(self, path: Path) -> Draft:
        if path not in self._drafts:
            self._drafts[path] = open_draft(path, self.root)
        return self._drafts[path]

    def text(self, path: Path) -> str:
        self.consulted |= self.bit_of(path)
        return self.draft(path).text

    def module(self, path: Path) -> Module | None:
        """The parsed file, with any Python 2 syntax repaired; None if it cannot be read or parsed."""
        if path not in self._modules:
            draft = self.draft(path)
            tree = draft.parse()
            self._modules[path] = Module(self, path, draft.text, tree) if tree else None
            self.parsed_size += len(draft.text)
        module = self._modules[path]
        self.consulted |= module.bit if module else 0
        return module

    def mentioning(self, word: str) -> list[Path]:
        """The files in which `word` stands as a whole word, in code or not."""
        if word not in self._scans:
            spaced = f" {word} "
            paths = [path for path, vocabulary in self._may_mention(word) if spaced in vocabulary]
            self._scans[word] = paths, _word_bit(word)
        paths, bit = self._scans[word]
        self.consulted |= bit
        return paths

    def ever_mentions(self, word: str) -> bool:
        """Whether any file holds the word. It is for words that fixes neither bring to a project nor take from it."""
        if (key := ("mentions", word)) not in self.lasting:
            self.lasting[key] = any(f" {word} " in self.draft(path).vocabulary for path in self.paths)
        return bool(self.lasting[key])

    def modules_mentioning(self, word: str, where: Callable[[str], object] | None = None) -> list[Module]:
        """`where` is a further test of the text, which spares parsing the files that fail it.

        When memory is full, files that are not parsed yet are left out, and the answer supports no safe fix.
        """
        modules = []
        for path in (path for path in self.mentioning(word) if not where or where(self.text(path))):
            if self.is_full and path not in self._modules:
                self.consulted |= CUT_SHORT
            elif module := self.module(path):
                modules.append(module)
        return modules

    def has_name(self, *names: str) -> bool:
        """Whether any file's code, and not just a comment or a string, holds one of the names."""
        paths = ((name, path) for name in names for path in self.mentioning(name))
        return any((module := self.module(path)) and module.mentions(name) for name, path in paths)

    def _may_mention(self, word: str) -> list[tuple[Path, str]]:
        if self._word_index is None:
            if len(self._scans) < _SCANS_BEFORE_INDEXING:
                self._vocabularies = self._vocabularies or [(path, self.draft(path).vocabulary) for path in self.paths]
                return self._vocabularies
            self._word_index = defaultdict(list)
            for path in self.paths:
                for known in self.draft(path).vocabulary.split():
                    self._word_index[known].append(path)
        return [(path, self.draft(path).vocabulary) for path in self._word_index.get(word, ())]

    def is_writable(self, path: Path) -> bool:
        if path not in self.targets:
            return False
        return not (self.is_ignored(path, "GF301") and self.module(path) and self.draft(path).python2_repairs)

    def describe(self, path: Path, offset: int) -> str:
        place = self.draft(path).place_on_disk(offset)
        name = path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.name
        return f"{name}:{place.line}" if place.cell is None else f"{name}:cell {place.cell}:{place.line}"

    def update(self, *drafts: Draft) -> int:
        """Take in new texts, and drop what was concluded from the old ones. Gives the bits of what changed."""
        changed = 0
        for draft in drafts:
            words = set(draft.vocabulary.split()).symmetric_difference(self.draft(draft.path).vocabulary.split())
            changed |= reduce(or_, map(_word_bit, words), self.bit_of(draft.path))
            self._drafts[draft.path] = draft
            self._is_edited = self._is_edited or draft.is_changed
            if old := self._modules.pop(draft.path, None):
                old.memo.clear()
                self.parsed_size -= len(draft.text)
            self._scans.clear()
            self._vocabularies, self._word_index = [], None
        for answers in self.memo.values() if changed else ():
            for question in [question for question, (_, consulted) in answers.items() if consulted & changed]:
                del answers[question]
        return changed

    def adopt(self, drafts: Iterable[Draft]) -> None:
        """Take these for what is on disk, before anything is read."""
        self._drafts.update((draft.path, draft) for draft in drafts)

    @cached_property
    def _size(self) -> int:
        return sum(len(self.draft(path).text) for path in self.paths)

    @cached_property
    def _room(self) -> int:
        return max(MOST_PARSED - self._size // 10, LEAST_PARSED)

    @property
    def is_large(self) -> bool:
        """Whether the trees of all its files would not fit in memory together."""
        return self._size > self._room

    @property
    def is_crowded(self) -> bool:
        """Whether it is time to `forget`."""
        return self.parsed_size > self._room

    @property
    def is_full(self) -> bool:
        """Whether a question that can go unanswered should parse no more files."""
        return self.parsed_size > self._room + PARSING_MARGIN

    def forget(self) -> None:
        """Drop every tree, to bound memory. They are parsed again when needed.

        The garbage collector is off during a run, so the cycles through each module's memo are cut here, and in a
        large project the others are collected.
        """
        self.memo.clear()
        for module in filter(None, self._modules.values()):
            module.memo.clear()
        self._modules.clear()
        if self.is_large and self.parsed_size:
            gc.collect()
        self.parsed_size = 0

    def as_found(self) -> Project:
        """The project before any fix."""
        # What is parsed for one question about a large project must not stay, nor sway when others `forget`.
        if not self._is_edited and not self.is_large:
            return self
        original = Project(self.root, self.targets, self.settings)
        original.lasting, original.paths = self.lasting, self.paths
        original._drafts = {path: draft.as_found() for path, draft in self._drafts.items()}
        return original
