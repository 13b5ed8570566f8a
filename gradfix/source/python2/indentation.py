"""Tabs mixed with spaces: Python 2 moves a tab to the next multiple of eight, and Python 3 refuses to guess."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from gradfix.model import Replacement
from gradfix.source.python2.lexer import Tokens

_TAB = 8
_INDENT = re.compile(r"^\f*([ \t]+)(?=[^ \t\n])", re.MULTILINE)


def width(indent: str, tab: int = _TAB) -> int:
    return len(indent.rpartition("\f")[2].expandtabs(tab))


def choose_indents(indents: Sequence[str]) -> dict[str, str]:
    """What each indent of a file's statements becomes; empty if Python 3 accepts them as they are.

    A file that is mostly tabs stays so if every level is a whole number of them.
    """
    if _are_consistent(indents):
        return {}
    tabs = sum(set(indent) == {"\t"} for indent in indents)
    if 2 * tabs > sum(map(bool, indents)) and all(width(indent) % _TAB == 0 for indent in indents):
        return {indent: "\t" * (width(indent) // _TAB) for indent in indents}
    return {indent: " " * width(indent) for indent in indents}


def reindent(text: str, sequences: Sequence[Tokens], chosen: dict[str, str]) -> Iterator[Replacement]:
    """Applies the chosen indents. Comments and continuation lines follow; the insides of strings do not."""
    strings = sorted(token[2:4] for tokens in sequences for token in tokens if token.kind == "string")
    uses_tabs = any("\t" in indent for indent in chosen.values())
    for match in _INDENT.finditer(text):
        old = match[1]
        new = chosen.get(match[0], old if uses_tabs else old.expandtabs(_TAB))
        before = bisect_right(strings, (match.start(), 0))
        if new != old and not (before and match.start() < strings[before - 1][1]):
            yield Replacement(*match.span(1), new)


def _are_consistent(indents: Sequence[str]) -> bool:
    """Python 3's test: the blocks must be the same whether a tab is eight columns wide or one."""
    levels = [(0, 0)]
    for indent in indents:
        wide, narrow = width(indent), width(indent, 1)
        if wide > levels[-1][0]:
            if narrow <= levels[-1][1]:
                return False
            levels.append((wide, narrow))
        while wide < levels[-1][0]:
            levels.pop()
        if wide == levels[-1][0] and narrow != levels[-1][1]:
            return False
    return True
