"""Edits text whose line ends were normalised, keeping the line ends it really has."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

from gradfix.model import Place, Replacement
from gradfix.source.errors import CannotRender

_LINE_END = re.compile(r"\r\n|\r|\n")


def normalise(raw: str) -> str:
    """`raw` with every line, the last one too, ended by a line feed."""
    text = raw.replace("\r\n", "\n").replace("\r", "\n") if "\r" in raw else raw
    return text if not text or text.endswith("\n") else text + "\n"


def splice(text: str, replacements: Iterable[Replacement]) -> str:
    """Applies sorted replacements that do not overlap."""
    pieces: list[str] = []
    position = 0
    for start, end, new in replacements:
        if not position <= start <= end <= len(text):
            raise CannotRender("the edits overlap or lie outside the file")
        pieces += text[position:start], new
        position = end
    pieces.append(text[position:])
    return "".join(pieces)


def splice_raw(raw: str, replacements: Sequence[Replacement]) -> str:
    """Applies replacements, placed in `normalise(raw)`, to `raw` itself."""
    ends = _LINE_END.findall(raw) if "\r" in raw else ["\n"]
    is_open = bool(raw) and not raw.endswith(("\n", "\r"))
    text = normalise(raw)
    result = splice(text, replacements)
    if len(set(ends)) == 1:
        return (result.removesuffix("\n") if is_open else result).replace("\n", ends[0])
    mixed = _splice_mixed(text, raw + ends[-1] if is_open else raw, replacements)
    if normalise(mixed) != normalise(result):
        raise CannotRender("the edit would join a carriage return and a line feed into one line end")
    return mixed.removesuffix("\n").removesuffix("\r") if is_open else mixed


def place_in(text: str, offset: int, cell: int | None = None) -> Place:
    """The line and column of an offset. The end of the text counts as the end of its last line."""
    offset = max(0, min(offset, len(text) - 1))
    lines, starts = _line_table(text)
    index = bisect_right(starts, offset) - 1
    return Place(index + 1, offset - starts[index] + 1, lines[index], cell)


@lru_cache(maxsize=2)
def _line_table(text: str) -> tuple[list[str], list[int]]:
    """The findings of a file come together; with thousands of them, each must not scan the text or copy its line."""
    lines = text.split("\n")
    return lines, [0, *accumulate(len(line) + 1 for line in lines)]


def _splice_mixed(text: str, raw: str, replacements: Sequence[Replacement]) -> str:
    ends = _LINE_END.findall(raw)
    breaks = [match.start() for match in re.finditer("\n", text)]
    new_ends, line = [], 0
    for start, end, new in replacements:
        first, last = bisect_left(breaks, start), bisect_left(breaks, end)
        new_ends += ends[line:first]
        old_lines = zip(text[start:end].split("\n"), ends[first:last], strict=False)
        new_ends += _inherit_ends(list(old_lines), new.split("\n")[:-1], ends[min(first, len(ends) - 1)])
        line = last
    new_ends += [*ends[line:], ""]
    lines = splice(text, replacements).split("\n")
    return "".join(content + end for content, end in zip(lines, new_ends, strict=True))


def _inherit_ends(old: list[tuple[str, str]], new: list[str], default: str) -> list[str]:
    """Line ends for the lines of a replacement: a line that survives it keeps its own."""
    known: dict[str, list[str]] = {}
    for content, end in reversed(old):
        known.setdefault(content, []).append(end)
    return [known[content].pop() if known.get(content) else default for content in new]
