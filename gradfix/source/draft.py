"""A file's text as fixes change it, and the way back to positions in the file on disk."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from gradfix.model import Place, Replacement, Span
from gradfix.source.document import Document, UnreadableFile, load
from gradfix.source.encoding import has_undecodable_bytes
from gradfix.source.parsing import parse
from gradfix.source.roots import leads_out

if TYPE_CHECKING:
    from gradfix.source.python2 import Repair

_Piece = str | Span
_WORD = re.compile(r"\w+")
_ONLY_WORDS = {code: code if _WORD.match(chr(code)) else ord(" ") for code in range(128)}


class Draft:
    """`text` is a row of pieces: spans of the document that are still there, and new text."""

    def __init__(self, path: Path, document: Document | None, error: UnreadableFile | None = None) -> None:
        self.path = path
        self.document = document
        self.error = error
        self.python2_repairs: Sequence[Repair] = ()
        self.text = self._original = document.text if document else ""
        self._pieces: list[_Piece] = [Span(0, len(self.text))]
        self._measured: tuple[list[_Piece], list[int]] = [], []
        self._found: Draft | None = None

    @property
    def is_changed(self) -> bool:
        return self.text != self._original

    @cached_property
    def vocabulary(self) -> str:
        """Each word of the text once, between spaces. It is several times quicker to search than the text."""
        words = self.text.translate(_ONLY_WORDS).split() if self.text.isascii() else _WORD.findall(self.text)
        return f" {' '.join(set(words))} "

    @property
    def has_python2_syntax(self) -> bool:
        """Whether the file, once parsed, can only have run on Python 2."""
        return any(repair.is_conclusive for repair in self.python2_repairs)

    def as_found(self) -> Draft:
        """The draft before any fix but those that made it parse."""
        return self._found or self

    def parse(self) -> ast.Module | None:
        """The tree, after repairing Python 2 syntax if that helps. If there is none, `error` says why."""
        if self.error:
            return None
        try:
            return parse(self.text)
        except UnreadableFile as error:
            self.error = error.with_traceback(None)
        tree = None if self.is_changed else self._parse_as_python2()
        if self.error and self.document and has_undecodable_bytes(self.text):
            advice = f"not in {self.document.encoding}: name its encoding in line 1, as in `# coding: gbk`."
            # Python's own message would name the character that stands in for the byte.
            is_at_byte = "U+10FF" in self.error.message
            opening = "The file is" if is_at_byte else f"{self.error.message} It is"
            self.error = UnreadableFile(f"{opening} {advice}", self.error.offset)
        return tree

    def _parse_as_python2(self) -> ast.Module | None:
        from gradfix.source.python2 import python2_repairs

        repairs = python2_repairs(self.text)
        if not repairs:
            return None
        replacements = [replacement for repair in repairs for replacement in repair.replacements]
        repaired = self.edited(sorted(replacements, key=lambda edit: (edit.start, edit.end)))
        try:
            tree = parse(repaired.text)
        except UnreadableFile as error:
            self.error = UnreadableFile(error.message, repaired.offset_on_disk(error.offset))
            return None
        self.text, self._pieces, self.python2_repairs, self.error = repaired.text, repaired._pieces, repairs, None
        vars(self).pop("vocabulary", None)
        return tree

    def edited(self, replacements: Sequence[Replacement]) -> Draft:
        """A new draft with these sorted, separate replacements made."""
        starts, pieces, position = self._starts(), list[_Piece](), 0
        for start, end, text in [*replacements, Replacement(len(self.text), len(self.text), "")]:
            pieces += self._slice(starts, position, start)
            pieces += [text] if text else []
            position = end
        draft = Draft(self.path, self.document)
        draft.text = "".join(
            piece if isinstance(piece, str) else self._original[piece.start : piece.end] for piece in pieces
        )
        draft._pieces, draft._found, draft.python2_repairs = pieces, self.as_found(), self.python2_repairs
        return draft

    def _starts(self) -> list[int]:
        if self._measured[0] is not self._pieces:
            sizes = (len(piece) if isinstance(piece, str) else piece.end - piece.start for piece in self._pieces)
            self._measured = self._pieces, [0, *accumulate(sizes)]
        return self._measured[1]

    def _slice(self, starts: list[int], start: int, end: int) -> list[_Piece]:
        pieces: list[_Piece] = []
        index = bisect_right(starts, start) - 1
        while start < end:
            piece, stop = self._pieces[index], min(end, starts[index + 1])
            low, high = start - starts[index], stop - starts[index]
            pieces.append(piece[low:high] if isinstance(piece, str) else Span(piece.start + low, piece.start + high))
            start, index = stop, index + 1
        return pieces

    def offset_on_disk(self, offset: int) -> int:
        """The offset in the document. New text counts as standing where it was put."""
        starts = self._starts()
        index = bisect_right(starts, offset) - 1
        if index < len(self._pieces) and isinstance(piece := self._pieces[index], Span):
            return piece.start + offset - starts[index]
        earlier = (self._pieces[before] for before in reversed(range(index)))
        return next((kept.end for kept in earlier if isinstance(kept, Span)), 0)

    def place_on_disk(self, offset: int) -> Place:
        return self.document.locate(self.offset_on_disk(offset)) if self.document else Place(1, 1, "")

    def render(self) -> bytes:
        """The file's new content, in its own form."""
        assert self.document
        replacements, position, new_text = [], 0, ""
        for piece in [*self._pieces, Span(len(self._original), len(self._original))]:
            if isinstance(piece, str):
                new_text += piece
                continue
            if new_text or piece.start > position:
                replacements.append(Replacement(position, piece.start, new_text))
            position, new_text = piece.end, ""
        return self.document.render(replacements)


def open_draft(path: Path, root: Path | None = None) -> Draft:
    """The file as it is on disk. A link that leads out of `root` is not followed."""
    if root and leads_out(path, root):
        message = f"This link leads out of the project, to {path.resolve()}; name it on the command line to repair it."
        return Draft(path, None, UnreadableFile(message))
    try:
        return Draft(path, load(path))
    except UnreadableFile as error:
        return Draft(path, None, error.with_traceback(None))
