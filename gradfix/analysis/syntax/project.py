"""The files under one root, read and parsed only when a question needs them."""

from __future__ import annotations

import gc
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, reduce
from operator import or_
from pathlib import Path
from typing import Any

from gradfix.analysis.limits import LEAST_PARSED, MOST_PARSED, PARSING_MARGIN
from gradfix.analysis.syntax.module import Module
from gradfix.model import Settings
from gradfix.source.discovery import find_files, find_scripts
from gradfix.source.draft import Draft, open_draft

# Words share these bits. Two that collide only cause a needless second check.
_WORD_BITS = 509
# The bit in `consulted` of a conclusion that rests on a walk which ran out of steps.
CUT_SHORT = 1 << _WORD_BITS


@lru_cache(maxsize=4096)
def _word_bit(word: str) -> int:
    return 1 << zlib.crc32(word.encode(errors="replace")) % _WORD_BITS


def _changed_words(old_vocabulary: str, new_vocabulary: str) -> set[str]:
    return set(old_vocabulary.split()).symmetric_difference(new_vocabulary.split())


class Project:
    """`targets` are the files that may be reported and written; the others are only read.

    `consulted` gathers a bit for each file that is read and each word that is searched for, so that a conclusion can be
    kept until one of the files changes, or one of the words enters or leaves a file.
    """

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
        # Whether it is time to `forget`, and whether a question that can go unanswered should parse no more files.
        self.is_crowded = self.is_full = False
        self._drafts: dict[Path, Draft] = {}
        self._modules: dict[Path, Module | None] = {}
        self.is_edited = False
        # The modules that fixes have replaced, and the project whose trees spare this one from parsing.
        self._originals: dict[Path, Module] = {}
        self._lender: Project | None = None
        self._indexed: dict[Path, str] = {}

    @cached_property
    def paths(self) -> list[Path]:
        # The targets go in first, so that each file has one Path: equal ones are slow to compare.
        return sorted({*self.targets, *find_files(self.root, use_gitignore=False), *find_scripts(self.root)}, key=str)

    @cached_property
    def _numbers(self) -> dict[Path, int]:
        return {path: number for number, path in enumerate(self.paths, _WORD_BITS + 1)}

    def bit_of(self, path: Path) -> int:
        return 1 << self._numbers.get(path, 0)

    def draft(self, path: Path) -> Draft:
        if not (draft := self._drafts.get(path)):
            draft = self._drafts[path] = open_draft(path, self.root)
        return draft

    def text(self, path: Path) -> str:
        self.consulted |= self.bit_of(path)
        return self.draft(path).text

    def module(self, path: Path) -> Module | None:
        """The parsed file, with any Python 2 syntax repaired; None if it cannot be read or parsed."""
        if path not in self._modules:
            draft = self.draft(path)
            if lent := self._lender and self._lender._parsed_as(draft):
                self._modules[path] = lent.within(self)
            else:
                tree = draft.parse()
                self._modules[path] = Module(self, path, draft.text, tree) if tree else None
            self._set_parsed_size(self.parsed_size + len(draft.text))
            if draft.python2_repairs:
                self._reindex(draft)
        module = self._modules[path]
        self.consulted |= module.bit if module else 0
        return module

    def _parsed_as(self, draft: Draft) -> Module | None:
        known = self._modules.get(draft.path), self._originals.get(draft.path)
        return next((module for module in known if module and module.text == draft.text), None)

    def mentioning(self, word: str) -> list[Path]:
        """The files in which `word` stands as a whole word, in code or not."""
        self.consulted |= _word_bit(word)
        return self._index.get(word, [])

    def ever_mentions(self, word: str) -> bool:
        """Whether any file holds the word. It is for words that fixes neither bring to a project nor take from it."""
        return word in self._index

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

    @cached_property
    def _index(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self.paths:
            self._indexed[path] = self.draft(path).vocabulary
            for word in self._indexed[path].split():
                index[word].append(path)
        return dict(index)

    def _reindex(self, draft: Draft) -> None:
        if draft.path not in self._indexed:
            return
        # Each list is made anew, since callers may hold the old one.
        for word in _changed_words(self._indexed[draft.path], draft.vocabulary):
            self._index[word] = sorted({draft.path}.symmetric_difference(self._index.get(word, ())), key=str)
        self._indexed[draft.path] = draft.vocabulary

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
            words = _changed_words(self.draft(draft.path).vocabulary, draft.vocabulary)
            changed |= reduce(or_, map(_word_bit, words), self.bit_of(draft.path))
            self._drafts[draft.path] = draft
            self.is_edited = self.is_edited or draft.is_changed
            if old := self._modules.pop(draft.path, None):
                old.memo.clear()
                if self._size < LEAST_PARSED:
                    self._originals.setdefault(draft.path, old)
                self._set_parsed_size(self.parsed_size - len(old.text))
            self._reindex(draft)
        for answers in self.memo.values() if changed else ():
            for question in [question for question, (_, consulted) in answers.items() if consulted & changed]:
                del answers[question]
        return changed

    def twin(self, drafts: Iterable[Draft]) -> Project:
        """A project of the same files that has drawn no conclusions, and takes these drafts for what is on disk."""
        twin = Project(self.root, self.targets, self.settings)
        twin.paths, twin.is_ignored, twin._lender = self.paths, self.is_ignored, self
        twin._drafts = {draft.path: draft for draft in drafts}
        return twin

    @cached_property
    def _size(self) -> int:
        return sum(len(self.draft(path).text) for path in self.paths)

    @cached_property
    def _room(self) -> int:
        return max(MOST_PARSED - self._size // 10, LEAST_PARSED)

    @cached_property
    def is_large(self) -> bool:
        """Whether the trees of all its files would not fit in memory together."""
        return self._size > self._room

    def _set_parsed_size(self, size: int) -> None:
        self.parsed_size = size
        # The room is known only once every file has been read, which a small run is spared.
        self.is_crowded = size > LEAST_PARSED and size > self._room
        self.is_full = self.is_crowded and size > self._room + PARSING_MARGIN

    def forget(self) -> None:
        """Drop every tree, to bound memory. They are parsed again when needed.

        The garbage collector is off during a run, so the cycles through each module's memo are cut here, and in a
        large project the others are collected. With the collector off, they are all in its youngest generation.
        """
        self.memo.clear()
        for module in filter(None, self._modules.values()):
            module.memo.clear()
        self._modules, self._originals = {}, {}
        if self.is_large and self.parsed_size:
            gc.collect(0)
        self._set_parsed_size(0)

    def as_found(self) -> Project:
        """The project before any fix."""
        # What is parsed for one question about a large project must not stay, nor sway when others `forget`.
        if not self.is_edited and not self.is_large:
            return self
        original = self.twin(draft.as_found() for draft in self._drafts.values())
        original.lasting = self.lasting
        if not self.is_edited:
            original._index, original._indexed = self._index, self._indexed
        return original
