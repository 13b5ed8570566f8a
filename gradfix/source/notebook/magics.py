"""Hides IPython's own syntax behind Python of the same length."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gradfix.source.errors import UnreadableFile
from gradfix.source.parsing import parse

_CELL_MAGIC = re.compile(r"\s*%%(\w+)[^\r\n]*(?:\r\n|\r|\n)?")
_RUNS_PYTHON = frozenset({"capture", "debug", "memit", "prun", "px", "snakeviz", "time", "timeit"})
_ESCAPE = re.compile(
    r"""[ \t]*+(?:
      (?P<target>[\w(\[*][\w.,()\[\]'" \t*]*+=[ \t]*+)(?=!|%+\w)
    | (?=[%!?/,;] | [\w.*\[\]()]++\?\??[ \t]*+\n)
    | (?P<automagic>)(?=(?:autoreload|cat|cd|conda|cp|env|less|ll|load|load_ext|ls|matplotlib|mkdir|more|mv|pip
        |pylab|rm|rmdir|run|tensorboard|time|timeit)[ ]++[^=(\n])
    )(?P<command>(?:\\\n|[^\n])*+)\n""",
    re.VERBOSE,
)
_TIMER = re.compile(r"%?(?:time|timeit|prun|memit)(?: +-[nrpslTDi] *[\w.]+| +-[tcqo]+\b)* +")
_PIECE = re.compile(
    r"""  "{3}(?:[^"\\]++|\\.|"(?!""))*+(?:"{3})? | '{3}(?:[^'\\]++|\\.|'(?!''))*+(?:'{3})?
        | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'? | \#[^\n]* | \\\n | [()\[\]{}\n]""",
    re.VERBOSE | re.DOTALL,
)


class Mask(NamedTuple):
    """`text` stands in for the IPython syntax at `start`. The magic's line ends at `line_end`."""

    start: int
    text: str
    line_end: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def code_start(source: str) -> int | None:
    """Where a cell's Python starts, after any `%%time` line; None if the cell is in another language."""
    start = 0
    while magic := _CELL_MAGIC.match(source, start):
        if magic[1] not in _RUNS_PYTHON:
            return None
        start = magic.end()
    return start


def find_masks(text: str) -> Iterator[Mask]:
    """The masks for a cell's normalised text. As in IPython, a magic can only start a logical line."""
    position = 0
    while position < len(text):
        escape = _ESCAPE.match(text, position)
        if escape and (escape["automagic"] is None or _is_automagic(text)):
            yield _mask(escape)
            position = escape.end()
        else:
            position = _logical_line_end(text, position)


def _is_automagic(text: str) -> bool:
    """Whether a line such as `pip install x` is a magic without its `%`. IPython allows that in one-line cells."""
    return "\n" not in text.strip() and not _parses(text.strip())


def _mask(escape: re.Match[str]) -> Mask:
    command, is_value = escape["command"], escape["target"] is not None
    timer = _TIMER.match(command)
    if timer and _parses(("_ = " if is_value else "0; ") + command[timer.end() :]):
        # The timed code stays in sight: it may hold a call that has to change.
        return Mask(escape.start("command"), ("" if is_value else "0;").ljust(timer.end()), escape.end("command"))
    first, *continued = command.split("\n")
    stand_in = "0" if not is_value else "get_ipython()" if len(first) >= len("get_ipython()") else "_"
    text = "\n".join([stand_in.ljust(len(first)), *(" " * len(line) for line in continued)])
    return Mask(escape.start("command"), text, escape.end("command"))


def _parses(code: str) -> bool:
    try:
        parse(code)
    except UnreadableFile:
        return False
    return True


def _logical_line_end(text: str, start: int) -> int:
    depth = 0
    for piece in _PIECE.finditer(text, start):
        if piece[0] == "\n" and depth <= 0:
            return piece.end()
        depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
    return len(text)
