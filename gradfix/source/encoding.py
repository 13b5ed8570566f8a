"""Finds an encoding that reads a source file and writes the same bytes back."""

import codecs
import re
from collections.abc import Iterator

_COOKIE = re.compile(rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_ASCII = bytes(range(32, 126)) + b"\t\n\r\\u0041"


def decode_source(data: bytes) -> tuple[str, str]:
    """The text of any bytes, without a BOM, and the encoding that turns it back into them."""
    if data.isascii():
        return data.decode("ascii"), declared_encoding(data) or "utf-8"
    for encoding in _candidates(data):
        try:
            text = data.decode(encoding)
            if encoding == "utf-8" or text.encode(encoding) == data:
                return text, encoding
        except UnicodeError:
            continue
    return data.decode("latin-1"), "latin-1"


def _candidates(data: bytes) -> Iterator[str]:
    if declared := declared_encoding(data):
        yield declared
    yield "utf-8"
    if _looks_double_byte(data):
        # The second byte of a character may be a backslash, which Latin-1 would turn into an escape.
        yield from ("gb18030", "cp932", "cp950")


def declared_encoding(data: bytes) -> str | None:
    """The encoding in the coding cookie, if it exists and leaves ASCII as it is."""
    cookie = _COOKIE.match(data)
    if cookie is None:
        return None
    try:
        name = codecs.lookup(cookie[1].decode("ascii")).name
        plain = _ASCII.decode("ascii")
        return name if _ASCII.decode(name) == plain and plain.encode(name) == _ASCII else None
    except (LookupError, ValueError):
        return None


def _looks_double_byte(data: bytes) -> bool:
    """Accented letters mostly stand alone; the bytes of East Asian text mostly stand together."""
    runs = re.findall(rb"[\x80-\xff]+", data)
    return sum(map(len, runs)) >= 2 * sum(len(run) == 1 for run in runs)
