"""Turns a source file's bytes into text, and back into the same bytes."""

import re
import tokenize

from gradfix.source.errors import UnreadableFile

# `surrogateescape` gives a surrogate for each undecodable byte. No parser takes those, so private characters stand in.
_STAND_INS = {0xDC00 + byte: 0x10FF00 + byte for byte in range(256)}
_SURROGATE = re.compile("[\udc00-\udcff]")
_SURROGATES = {stand_in: surrogate for surrogate, stand_in in _STAND_INS.items()}


def declared_encoding(data: bytes) -> str:
    """The encoding that the coding cookie names, else UTF-8."""
    # Python refuses to look for the cookie in lines that are not UTF-8, as a comment above it may be.
    lines = data[:4096].decode("ascii", "replace").encode().splitlines(keepends=True)
    try:
        return tokenize.detect_encoding(iter(lines).__next__)[0]
    except SyntaxError as error:
        raise UnreadableFile(f"The coding cookie cannot be used: {error.msg}.") from None


def decoded(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding, "surrogateescape")
    except (LookupError, ValueError):
        raise UnreadableFile(f"The file is not in {encoding}, which its coding cookie names.") from None
    return text if text.isascii() else _SURROGATE.sub(lambda byte: byte[0].translate(_STAND_INS), text)


def encoded(text: str, encoding: str) -> bytes:
    return (text if text.isascii() else text.translate(_SURROGATES)).encode(encoding, "surrogateescape")


def with_bytes_escaped(text: str) -> str:
    """`text` for a person to read, with `\\xd6` for a byte that could not be decoded."""
    return text.translate({stand_in: f"\\x{stand_in & 0xFF:02x}" for stand_in in _SURROGATES})


def has_undecodable_bytes(text: str) -> bool:
    return not _SURROGATES.keys().isdisjoint(map(ord, set(text)))
