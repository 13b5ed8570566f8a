"""A file as Python text, and the way back to its bytes."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from gradfix.model import Place, Replacement
from gradfix.source.encoding import declared_encoding, decoded, encoded
from gradfix.source.errors import CannotRender, UnreadableFile
from gradfix.source.lines import normalise, place_in, splice_raw

# The notebook code is slow to load, so it is imported where a notebook is met.
if TYPE_CHECKING:
    from gradfix.source.notebook.cells import Cell

__all__ = ["CannotRender", "Document", "UnreadableFile", "decode", "load"]

MEGABYTE = 1_000_000
MAX_CODE_SIZE = 5 * MEGABYTE
MAX_NOTEBOOK_SIZE = 256 * MEGABYTE


@dataclass(frozen=True, slots=True)
class Document:
    """`text` is the Python code in `data`: no BOM, and every line ended by a line feed."""

    path: Path
    data: bytes = field(repr=False)
    text: str = field(repr=False)
    encoding: str = "utf-8"
    cells: tuple[Cell, ...] | None = field(default=None, repr=False)

    def render(self, replacements: Sequence[Replacement]) -> bytes:
        """The file with sorted, disjoint replacements of `text` applied, in its own form."""
        if not replacements:
            return self.data
        if self.cells is not None:
            from gradfix.source.notebook.cells import render_cells

            return render_cells(self.data, self.cells, replacements)
        bom, body = _split_bom(self.data)
        raw = decoded(body, self.encoding)
        with suppress(UnicodeError):
            if encoded(raw, self.encoding) == body:
                return bom + encoded(splice_raw(raw, replacements), self.encoding)
        raise CannotRender(f"the new text cannot be written in the file's encoding, {self.encoding}")

    def locate(self, offset: int) -> Place:
        """Where an offset of `text` is in the file."""
        if self.cells is None:
            return place_in(self.text, offset)
        from gradfix.source.notebook.cells import locate_in_cells

        return locate_in_cells(self.cells, offset)


def load(path: Path) -> Document:
    """Reads a module or a notebook."""
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            raise UnreadableFile("The folder cannot be listed.")
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile("This is not a regular file.")
        _check_size(path, status.st_size)
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableFile(f"The file cannot be read: {error.strerror}.") from None
    return decode(path, data)


def may_hold_word(path: Path, word: str) -> bool:
    """For what `load` refuses: whether its bytes hold the word, even in UTF-16, or cannot be searched."""
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_NOTEBOOK_SIZE:
            return True
        return word.encode() in path.read_bytes().replace(b"\0", b"")
    except OSError:
        return True


def decode(path: Path, data: bytes) -> Document:
    """The document that `path` would be if it held `data`."""
    _check_size(path, len(data))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in data:
        raise UnreadableFile("The file is in UTF-16 or UTF-32, which Python does not read; save it as UTF-8.")
    if b"\0" in data:
        raise UnreadableFile("The file is binary: it holds null bytes.")
    if path.suffix.lower() == ".ipynb":
        return _decode_notebook(path, data)
    body = _split_bom(data)[1]
    encoding = declared_encoding(body)
    return Document(path, data, normalise(decoded(body, encoding)), encoding)


def _decode_notebook(path: Path, data: bytes) -> Document:
    from gradfix.source.notebook.cells import join_cells
    from gradfix.source.notebook.layout import code_cells

    sources = code_cells(data)
    if sum(value.end - value.start for _, value in sources) > MAX_CODE_SIZE:
        limit = MAX_CODE_SIZE // MEGABYTE
        raise UnreadableFile(f"The notebook is too large: the size of its code is over the limit of {limit} MB.")
    text, cells = join_cells(data, sources)
    return Document(path, data, text, cells=cells)


def _split_bom(data: bytes) -> tuple[bytes, bytes]:
    return (data[:3], data[3:]) if data.startswith(codecs.BOM_UTF8) else (b"", data)


def _check_size(path: Path, size: int) -> None:
    kind, limit = ("notebook", MAX_NOTEBOOK_SIZE) if path.suffix.lower() == ".ipynb" else ("file", MAX_CODE_SIZE)
    if size > limit:
        raise UnreadableFile(f"The {kind} is too large: its size is over the limit of {limit // MEGABYTE} MB.")
