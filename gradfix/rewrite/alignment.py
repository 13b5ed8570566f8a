"""Keeps continuation lines under the bracket that they were aligned with, when edits move it.

libcst cannot do this: it keeps the spaces inside brackets as they are, and knows no columns.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from gradfix.model import Replacement

_STRING = "|".join([*(rf"{q}{{3}}(?:\\.|.)*?{q}{{3}}" for q in "'\""), *(rf"{q}(?:\\.|[^\\\n])*?{q}" for q in "'\"")])
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[(\[{{]|[)\]}}]|\\?\n", re.DOTALL)
_SPACES = re.compile(r"[ \t]*")


class _Continuation(NamedTuple):
    """The offsets of a line's code and of its anchor. It keeps its distance from the anchor if `is_aligned`, and else
    from the indentation of the anchor's line.
    """

    code: int
    anchor: int
    is_aligned: bool


def realignments(old: str, replacements: Sequence[Replacement], new: str) -> list[Replacement]:
    """Replacements of `new`, which is `old` after the given ones, that restore the place of its continuation lines."""
    if not replacements:
        return []
    moves = _Moves(replacements)
    shifts: dict[int, int] = {}
    found = []
    for line in _continuations(old, replacements[-1].end):
        code, anchor = moves.kept(line.code), moves.kept(line.anchor)
        if code is None or anchor is None:
            continue
        start, anchor_start = _line_start(new, code), _line_start(new, anchor)
        if _code_start(new, start) != code or anchor_start >= start:
            continue
        if line.is_aligned:
            distance = _column(old, line.code) - _column(old, line.anchor)
        else:
            distance = _column(old, line.code) - _column(old, _code_start(old, _line_start(old, line.anchor)))
            anchor = _code_start(new, anchor_start)
        shift = anchor - anchor_start + shifts.get(anchor_start, 0) + distance - (code - start)
        if shift and distance >= 0 and "\t" not in new[start:code] + new[anchor_start:anchor]:
            shifts[start] = shift
            found.append(Replacement(start, code, " " * (code - start + shift)))
    return found


def _continuations(text: str, last_edit: int) -> Iterator[_Continuation]:
    """The continuation lines, up to the end of the statement that holds the last edit."""
    # For each open bracket: its offset, and whether its first continuation line stands right behind it.
    brackets: list[tuple[int, bool | None]] = []
    statement = 0
    for token in _TOKEN.finditer(text):
        if token[0] in "([{":
            brackets.append((token.start(), None))
        elif token[0] in ")]}":
            del brackets[-1:]
        elif token[0] == "\n" and not brackets:
            if (statement := token.end()) > last_edit:
                return
        elif token[0] in ("\n", "\\\n") and text[(code := _code_start(text, token.end())) : code + 1].strip():
            if not brackets:
                yield _Continuation(code, _code_start(text, statement), False)
                continue
            opening, is_aligned = brackets[-1]
            if is_aligned is None:
                is_aligned = _column(text, code) == _column(text, opening) + 1 and text[opening + 1] != "\n"
                brackets[-1] = opening, is_aligned
            # What follows the bracket is more often kept than the bracket, as when a wrapper's is replaced.
            yield _Continuation(code, opening + is_aligned, is_aligned)


class _Moves:
    """Where the characters of the old text are in the new one."""

    def __init__(self, replacements: Sequence[Replacement]) -> None:
        self._replacements = replacements
        self._starts = [start for start, _, _ in replacements]
        self._growth = [0, *accumulate(len(text) - (end - start) for start, end, text in replacements)]

    def kept(self, offset: int) -> int | None:
        """The new offset of a character that stays, or that begins a stretch which is replaced by other text."""
        count = bisect_right(self._starts, offset)
        if not count or offset >= self._replacements[count - 1].end:
            return offset + self._growth[count]
        start, _, text = self._replacements[count - 1]
        is_first = offset == start and not text[:1].isspace()
        return start + self._growth[count - 1] if is_first else None


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def _column(text: str, offset: int) -> int:
    return offset - _line_start(text, offset)


def _code_start(text: str, line_start: int) -> int:
    spaces = _SPACES.match(text, line_start)
    return spaces.end() if spaces else line_start
