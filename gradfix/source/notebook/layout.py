"""Finds the source of each cell in a notebook's JSON, and writes it back in the same layout."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from gradfix.source.errors import UnreadableFile

_SPACE = re.compile(r"[ \t\r\n]*")
_STRING = re.compile(rb'"((?:[^"\\]++|\\.)*+)"')
_ENCODED_LINE = re.compile(rb"(?:[^\\]++|\\(?!u000[aA])[^n])*+(?:\\n|\\u000[aA]|\Z)")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# Numbers are never used, and converting a very long one fails.
_DECODER = json.JSONDecoder(parse_int=str)


class Value(NamedTuple):
    """Where a JSON value lies in the file, in bytes."""

    start: int
    end: int


def code_cells(data: bytes) -> list[tuple[int, Value]]:
    """The number, among all cells, and the source of each code cell. None if the kernel is not Python."""
    try:
        notebook = _Reader(data).read()
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        raise UnreadableFile(f"The notebook is not valid JSON: {cause}.") from None
    except RecursionError:
        raise UnreadableFile("The notebook's JSON is nested too deeply.") from None
    if "cells" not in notebook and "worksheets" not in notebook:
        raise UnreadableFile("The JSON is not a notebook: it has no cells.")
    if not _is_python(notebook.get("metadata")):
        return []
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet.get("cells", [])]
    sources = (cell.get("input") or cell.get("source") if cell.get("cell_type") == "code" else None for cell in cells)
    return [(number, source) for number, source in enumerate(sources, 1) if source]


def line_in_json(data: bytes, cell: int, line: int) -> int:
    """The line of the notebook's file that holds a line of a cell."""
    source = dict(code_cells(data))[cell]
    starts = [string.start() for string in _STRING.finditer(data, source.start, source.end)] or [source.start]
    return data.count(b"\n", 0, starts[min(line, len(starts)) - 1]) + 1


def read_source(encoded: bytes) -> str:
    """The text of a source value, which is a string or a list of strings."""
    try:
        value = json.loads(encoded.decode())
        return "".join(value if isinstance(value, list) else [value])
    except UnicodeError:
        raise UnreadableFile("The notebook is not valid JSON: a cell is not in UTF-8.") from None
    except (TypeError, ValueError, RecursionError):
        raise UnreadableFile("The JSON is not a notebook: the source of a cell is not text.") from None


def write_source(encoded: bytes, source: str) -> bytes:
    """`source` as JSON, laid out like the value it replaces. A line that stays keeps its escapes."""
    strings = list(_STRING.finditer(encoded))
    known: dict[str, list[bytes]] = {}
    for line in reversed([line for string in strings for line in _ENCODED_LINE.findall(string[1]) if line]):
        known.setdefault(json.loads(f'"{line.decode()}"'), []).append(line)
    lines = [
        known[line].pop() if known.get(line) else _encode(line, encoded.isascii()) for line in _LINE.findall(source)
    ]
    if not encoded.startswith(b"["):
        return b'"' + b"".join(lines) + b'"'
    if strings and not strings[-1][1]:
        lines.append(b"")
    if not lines or not strings:
        return b"[" + b", ".join(b'"' + line + b'"' for line in lines) + b"]"
    opening, closing = encoded[: strings[0].start()], encoded[strings[-1].end() :]
    comma = encoded[strings[0].end() : strings[1].start()] if len(strings) > 1 else b"," + (opening[1:] or b" ")
    return opening + comma.join(b'"' + line + b'"' for line in lines) + closing


def _encode(line: str, only_ascii: bool) -> bytes:
    # A lone surrogate has no UTF-8 form, and its backslash escape is the same in JSON.
    return json.dumps(line, ensure_ascii=only_ascii)[1:-1].encode(errors="backslashreplace")


def _is_python(metadata: object) -> bool:
    for section, key in (("kernelspec", "language"), ("language_info", "name")):
        details = metadata.get(section) if isinstance(metadata, dict) else None
        language = details.get(key) if isinstance(details, dict) else None
        if isinstance(language, str) and language:
            return "python" in language.lower()
    return True


class _Reader:
    """Walks down to the cells, and leaves every other value to the standard decoder."""

    def __init__(self, data: bytes) -> None:
        self.text = data.decode("latin-1")  # So that offsets count bytes.
        self.position = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0

    def read(self) -> dict[str, Any]:
        notebook = self._object()
        if self._peek():
            raise json.JSONDecodeError("Extra data", self.text, self.position)
        return notebook

    def _object(self) -> dict[str, Any]:
        return dict(self._items("{", "}", self._member))

    def _member(self) -> tuple[str, Any]:
        if self._peek() != '"':
            raise json.JSONDecodeError("Expecting a property name", self.text, self.position)
        key = self._value()
        self._expect(":")
        self._peek()
        if key in ("cells", "worksheets"):
            return key, self._items("[", "]", self._object)
        start, value = self.position, self._value()
        if key in ("source", "input"):
            return key, None if value is None else Value(start, self.position)
        return key, value if key in ("cell_type", "metadata") else None

    def _items(self, opening: str, closing: str, read_item: Callable[[], Any]) -> list[Any]:
        if self._peek() != opening:
            self._value()
            raise UnreadableFile("The JSON is not a notebook: it must be an object with a list of cells.")
        self.position += 1
        items: list[Any] = []
        while self._peek() != closing:
            if items:
                self._expect(",")
            items.append(read_item())
        self.position += 1
        return items

    def _value(self) -> Any:
        value, self.position = _DECODER.raw_decode(self.text, self.position)
        return value

    def _expect(self, character: str) -> None:
        if self._peek() != character:
            raise json.JSONDecodeError(f"Expecting '{character}'", self.text, self.position)
        self.position += 1

    def _peek(self) -> str:
        """Skips white space and returns the next character."""
        if space := _SPACE.match(self.text, self.position):
            self.position = space.end()
        return self.text[self.position : self.position + 1]
