"""Text that is safe to show on a terminal."""

import os
import sys
from pathlib import Path
from typing import TextIO

from gradfix.source.encoding import with_bytes_escaped


def printable(text: str) -> str:
    """`text` with control characters, and bytes that are no text, spelled out as escapes."""
    if text.isprintable():
        return text
    text = with_bytes_escaped(text)
    return "".join(
        character if character.isprintable() else character.encode("unicode_escape").decode() for character in text
    )


def wants_colour(stream: TextIO | None = None) -> bool:
    return (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def relative(path: Path) -> str:
    """The path from the working directory, with forward slashes."""
    try:
        return Path(os.path.relpath(path, Path.cwd().resolve())).as_posix()
    except ValueError:
        return path.as_posix()
