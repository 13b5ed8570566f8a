"""Joins the code cells into one text, and takes edits of that text back to the cells."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gradfix.model import Place, Replacement
from gradfix.source.errors import CannotRender
from gradfix.source.lines import normalise, place_in, splice, splice_raw
from gradfix.source.notebook.layout import Value, read_source, write_source
from gradfix.source.notebook.magics import Mask, code_start, find_masks
from gradfix.source.parsing import CELLS_MARK

_SURROGATE = re.compile("[\ud800-\udfff]")
_FIRST_CODE = re.compile(r"^([ \t]*)[^\s#]", re.MULTILINE)


class Cell(NamedTuple):
    """A code cell: its `%%time` line if any, its code, and the range that the code takes in the joined text."""

    number: int
    value: Value
    header: str
    code: str
    masks: tuple[Mask, ...]
    start: int
    end: int


def join_cells(data: bytes, sources: Iterable[tuple[int, Value]]) -> tuple[str, tuple[Cell, ...]]:
    """The Python of all the cells, with a blank line between each two."""
    pieces: list[str] = []
    cells: list[Cell] = []
    for number, value in sources:
        source = read_source(data[value.start : value.end])
        skipped = code_start(source)
        if skipped is None:
            continue
        text = _SURROGATE.sub("\ufffd", normalise(source[skipped:]))
        masks = tuple(find_masks(text))
        text = splice(text, (Replacement(mask.start, mask.end, mask.text) for mask in masks))
        first = _FIRST_CODE.search(text)
        # IPython accepts a cell that is indented as a whole.
        lead = ("\n" if cells else "") + ("if 1:\n" if first and first[1] else "")
        start = (cells[-1].end if cells else 0) + len(lead)
        cells.append(Cell(number, value, source[:skipped], source[skipped:], masks, start, start + len(text)))
        pieces += lead, text
    text = "".join(pieces)
    return text + CELLS_MARK if "__future__" in text else text, tuple(cells)


def locate_in_cells(cells: Sequence[Cell], offset: int) -> Place:
    if not cells:
        return Place(1, 1, "")
    cell = _cell_at(cells, offset)
    header = normalise(cell.header)
    text = _SURROGATE.sub("\ufffd", header + normalise(cell.code))
    return place_in(text, len(header) + max(offset - cell.start, 0), cell.number)


def render_cells(data: bytes, cells: Sequence[Cell], replacements: Sequence[Replacement]) -> bytes:
    """The notebook with only the source values of the edited cells replaced."""
    if not cells:
        raise CannotRender("the notebook has no Python cell")
    edits: dict[int, tuple[Cell, list[Replacement]]] = {}
    for replacement in replacements:
        cell, local = _localise(cells, replacement)
        edits.setdefault(cell.number, (cell, []))[1].append(local)
    pieces: list[bytes] = []
    position = 0
    for cell, local_edits in edits.values():
        header = cell.header if cell.code else normalise(cell.header)
        source = header + splice_raw(cell.code, local_edits)
        if cell.value.start < position:
            raise CannotRender("the edits are out of order")
        pieces += data[position : cell.value.start], write_source(data[cell.value.start : cell.value.end], source)
        position = cell.value.end
    return b"".join([*pieces, data[position:]])


def _cell_at(cells: Sequence[Cell], offset: int) -> Cell:
    return cells[max(bisect_right(cells, offset, key=lambda cell: cell.start) - 1, 0)]


def _localise(cells: Sequence[Cell], replacement: Replacement) -> tuple[Cell, Replacement]:
    start, end, text = replacement
    cell = _cell_at(cells, max(start, end - 1))
    # Removing a statement may take a blank line with it; the one between two cells is not in the file.
    slack = 0 if text else 1
    is_inside = cell.start <= start <= cell.end or cell.start < end <= cell.end
    if not is_inside or start < cell.start - slack or end > cell.end + slack:
        raise CannotRender("the edit does not stay inside one notebook cell")
    local = Replacement(max(start - cell.start, 0), min(end, cell.end) - cell.start, text)
    if any(_disturbs(local, mask) for mask in cell.masks):
        raise CannotRender("the edit touches a magic or a shell line")
    return cell, local


def _disturbs(edit: Replacement, mask: Mask) -> bool:
    if edit.end < mask.start or edit.start > mask.line_end:
        return False
    if edit.end == mask.start:
        # Whole lines may go before a magic; anything else would put code in front of it on its line.
        return edit.start == edit.end and not edit.text.rstrip(" \t").endswith("\n") and bool(edit.text.strip())
    if edit.start == edit.end == mask.line_end and edit.text.startswith("\n"):
        return False
    return edit.start < mask.end or mask.end == mask.line_end or edit.end > mask.line_end or "\n" in edit.text
