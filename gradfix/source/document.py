"""A file as Python text, and the way back to its bytes."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gradfix.model import Place, Replacement
from gradfix.source.encoding import decode_source
from gradfix.source.errors import CannotRender, UnreadableFile
from gradfix.source.lines import normalise, place_in, splice_raw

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

    @property
    def is_notebook(self) -> bool:
        return False

    def render(self, replacements: Sequence[Replacement]) -> bytes:
        """The file with sorted, disjoint replacements of `text` applied, in its own form."""
        if not replacements:
            return self.data
        bom, body = _split_bom(self.data)
        edited = splice_raw(body.decode(self.encoding), replacements)
        try:
            return bom + edited.encode(self.encoding)
        except UnicodeError:
            raise CannotRender(f"the new text cannot be written in the file's encoding, {self.encoding}") from None

    def locate(self, offset: int) -> Place:
        """Where an offset of `text` is in the file."""
        return place_in(self.text, offset)


def load(path: Path) -> Document:
    """Reads a module or a notebook."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile("This is not a regular file.")
        _check_size(path, status.st_size)
        data = path.read_bytes()
    except OSError as error:
        raise UnreadableFile(f"The file cannot be read: {error.strerror}.") from None
    return decode(path, data)


def decode(path: Path, data: bytes) -> Document:
    """The document that `path` would be if it held `data`."""
    _check_size(path, len(data))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" in data:
        raise UnreadableFile("The file is in UTF-16 or UTF-32, which Python does not read; save it as UTF-8.")
    if b"\0" in data:
        raise UnreadableFile("The file is binary: it holds null bytes.")
    raw, encoding = decode_source(_split_bom(data)[1])
    if path.suffix == ".ipynb":
        return Document(path, data, "", encoding)
    return Document(path, data, normalise(raw), encoding)


def _split_bom(data: bytes) -> tuple[bytes, bytes]:
    return (data[:3], data[3:]) if data.startswith(codecs.BOM_UTF8) else (b"", data)


def _check_size(path: Path, size: int) -> None:
    kind, limit = ("notebook", MAX_NOTEBOOK_SIZE) if path.suffix == ".ipynb" else ("file", MAX_CODE_SIZE)
    if size > limit:
        raise UnreadableFile(f"The {kind} is too large: its size is over the limit of {limit // MEGABYTE} MB.")
