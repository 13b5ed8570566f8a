"""A lexed file, and the repairs collected for it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from gradfix.model import Replacement
from gradfix.source.lines import splice
from gradfix.source.python2.indentation import choose_indents, width
from gradfix.source.python2.lexer import Token, Tokens, logical_lines, sequences, statements, variables


class Repair(NamedTuple):
    """The edits that turn one piece of old syntax into Python 3."""

    offset: int
    message: str
    replacements: tuple[Replacement, ...]

    @property
    def is_conclusive(self) -> bool:
        """Whether it shows Python 2. `async=` and mixed tabs do not."""
        return not isinstance(self, Inconclusive)


class Inconclusive(Repair):
    """A repair that does not show that the file was written for Python 2."""

    __slots__ = ()


class Source:
    """What is known of the whole file. `is_python2` turns on the repairs of syntax that both Pythons accept."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = logical_lines(text)
        self.statements = [statements(line) for line in self.lines]
        self.sequences = [sequence for line in self.lines for sequence in sequences(line.tokens)]
        self.indents = choose_indents([line.indent for line in self.lines])
        self.is_python2 = False

    @cached_property
    def words(self) -> frozenset[str]:
        """The text of every token."""
        return frozenset(token.text for sequence in self.sequences for token in sequence)

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        """The text of every two tokens that follow one another."""
        return frozenset((one[i].text, one[i + 1].text) for one in self.sequences for i in range(len(one) - 1))

    @cached_property
    def futures(self) -> frozenset[str]:
        """The features imported from `__future__`."""
        imports = (line.tokens for line in self.lines if [t.text for t in line.tokens[:2]] == ["from", "__future__"])
        return frozenset(token.text for tokens in imports for part in sequences(tokens) for token in part)

    @cached_property
    def assigns_async(self) -> bool:
        """Whether a statement assigns to an attribute, or a variable of a class, named `async`."""
        tops = (line.tokens for line in self.lines)
        return any(top[i].text == "async" and top[i + 1].text == "=" for top in tops for i in range(len(top) - 1))

    @cached_property
    def lines_using(self) -> defaultdict[str, list[int]]:
        """For each variable, the indices of the lines that mention it."""
        found = defaultdict(list)
        for index, line in enumerate(self.lines):
            for token in variables(line.tokens):
                found[token.text].append(index)
        return found

    def fresh_name(self, wanted: str) -> str:
        while wanted in self.words:
            wanted += "_"
        return wanted

    def block_end(self, index: int) -> int:
        """The index of the first line after the block that line `index` opens."""
        depth = width(self.lines[index].indent)
        later = range(index + 1, len(self.lines))
        return next((other for other in later if width(self.lines[other].indent) <= depth), len(self.lines))


class LineEditor:
    """Collects the repairs of one logical line. Inner constructs go first, so that closing brackets nest."""

    def __init__(self, source: Source, index: int) -> None:
        self.source = source
        self.index = index
        self.repairs: list[Repair] = []

    def add(self, token: Token, message: str, *replacements: Replacement, conclusive: bool = True) -> None:
        self.repairs.append((Repair if conclusive else Inconclusive)(token.start, message, replacements))

    def take(self, tokens: Tokens) -> str:
        """The repaired text of tokens that are about to move. Their repairs become part of the move."""
        start, end = tokens[0].start, tokens[-1].end
        inside = [repair for repair in self.repairs if start <= repair.offset < end]
        edits = in_order(edit for repair in inside for edit in repair.replacements)
        if not are_disjoint(edits) or (edits and not start <= edits[0].start <= edits[-1].end <= end):
            return self.source.text[start:end]
        self.repairs = [repair for repair in self.repairs if not start <= repair.offset < end]
        return splice(self.source.text[start:end], (Replacement(a - start, b - start, new) for a, b, new in edits))

    def join(self, start: int, end: int, text: str) -> Replacement:
        """Puts `text` in place of a stretch between two items, keeping a line break there as the author's layout."""
        gap = self.source.text[start:end]
        if "\n" in gap and not gap.rpartition("\n")[2].strip():
            return Replacement(start, start + gap.rindex("\n"), text.rstrip())
        return Replacement(start, end, text)

    def open_block_with(self, header: Tokens, statement: str) -> Replacement:
        """Makes `statement` the first one under this line's header, after any docstring."""
        lines = self.source.lines
        if header[-1] is not lines[self.index].tokens[-1] or self.index + 1 == len(lines):
            return replace(header[-1], f": {statement};")
        first = lines[self.index + 1]
        after = first if all(token.kind == "string" for token in first.tokens) else lines[self.index]
        indent = self.source.indents.get(first.indent, first.indent)
        return Replacement(after.end, after.end, f"\n{indent}{statement}")


def replace(token: Token, text: str) -> Replacement:
    return Replacement(token.start, token.end, text)


def append(token: Token, text: str) -> Replacement:
    return Replacement(token.end, token.end, text)


def in_order(replacements: Iterable[Replacement]) -> list[Replacement]:
    return sorted(replacements, key=lambda replacement: replacement[:2])


def are_disjoint(ordered: list[Replacement]) -> bool:
    return all(ordered[index].end <= ordered[index + 1].start for index in range(len(ordered) - 1))
