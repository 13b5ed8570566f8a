"""Splits Python 2 or 3 into logical lines of tokens, with each bracketed group as one token.

The standard `tokenize` will not do: from Python 3.12 it rejects mixed tabs and old literals.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

KEYWORDS = frozenset(
    {
        *("and", "as", "assert", "break", "class", "continue", "def", "del", "elif", "else", "except", "exec"),
        *("finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "not", "or", "pass", "print"),
        *("raise", "return", "try", "while", "with", "yield"),
    }
)
_COMPOUND = frozenset({"class", "def", "elif", "else", "except", "finally", "for", "if", "try", "while", "with"})
_CLOSERS = {"(": ")", "[": "]", "{": "}", "`": "`"}
_MAX_DEPTH = 200  # Python's own limit.
_TOKEN = re.compile(
    r"""[ \t\f]*+(?:
      (?P<string>(?i:ur|[bft]r|r[bft]|[bfrtu])?(?:
          "{3}(?:[^"\\]++|\\.|"(?!""))*+"{3} | '{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}
        | "(?!"")(?:[^"\\\n]++|\\.)*+" | '(?!'')(?:[^'\\\n]++|\\.)*+'))
    | (?P<number>(?i:0x[\da-f_]+l?|0[bo][\d_]+l?|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:e[-+]?\d[\d_]*)?[jl]?))
    | (?P<name>[\w\x80-\U0010ffff]+)
    | (?P<newline>\n|\Z)
    | (?P<skip>\#[^\n]*|\\\n)
    | (?P<unclosed>["'])
    | (?P<operator><>|->|\.\.\.|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])=?|.)
    )""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """A name, number, string or operator; or a group, whose `text` is its opening bracket or backquote."""

    kind: str
    text: str
    start: int
    end: int
    children: Sequence[Token] = ()

    @property
    def is_identifier(self) -> bool:
        return self.kind == "name" and self.text not in KEYWORDS

    @property
    def is_operand(self) -> bool:
        return self.kind in ("number", "string", "group") or self.is_identifier


Tokens = Sequence[Token]


class Line(NamedTuple):
    """A logical line. `end` is where its line feed stands, after any comment."""

    indent: str
    tokens: Tokens
    end: int


def logical_lines(text: str) -> list[Line]:
    """The lines that hold code, up to the first string or bracket that is never closed."""
    lines: list[Line] = []
    tokens: list[Token] = []
    open_groups: list[tuple[Token, list[Token]]] = []
    line_start = 0
    for match in _TOKEN.finditer(text):
        kind = match.lastgroup or ""
        token = Token(kind, match[kind], match.start(kind), match.end())
        if kind == "unclosed" or len(open_groups) > _MAX_DEPTH:
            break
        if kind == "newline" and not open_groups:
            if tokens:
                lines.append(Line(text[line_start : tokens[0].start].partition("\\")[0], tokens, token.start))
            tokens, line_start = [], token.end
        elif kind == "operator" and open_groups and _closes(token, open_groups[-1][0], tokens):
            opener, outer = open_groups.pop()
            outer.append(Token("group", opener.text, opener.start, token.end, tokens))
            tokens = outer
        elif kind == "operator" and token.text in _CLOSERS:
            open_groups.append((token, tokens))
            tokens = []
        elif kind not in ("newline", "skip"):
            tokens.append(token)
    return lines


def _closes(token: Token, opener: Token, inside: Tokens) -> bool:
    return token.text == _CLOSERS[opener.text] and (token.text != "`" or (bool(inside) and inside[-1].is_operand))


def statements(line: Line) -> list[Tokens]:
    """The header of a line, with its colon, and its simple statements."""
    tokens = line.tokens
    colon = next(positions(tokens, ":"), None) if tokens[0].text in _COMPOUND else None
    header, rest = ([], tokens) if colon is None else (tokens[: colon + 1], tokens[colon + 1 :])
    return [part for part in (header, *split(rest, ";")) if part]


def positions(tokens: Tokens, *texts: str, start: int = 0) -> Iterator[int]:
    """Where the given tokens stand, outside the parameter lists of lambdas."""
    lambdas = 0
    for index in range(start, len(tokens)):
        token = tokens[index]
        if token.text == "lambda":
            lambdas += 1
        elif lambdas:
            lambdas -= token.text == ":"
        elif token.text in texts:
            yield index


def split(tokens: Tokens, separator: str = ",") -> list[Tokens]:
    """The stretches between separators. A trailing separator gives an empty last one."""
    cuts = list(positions(tokens, separator))
    return [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def sequences(tokens: Tokens) -> list[Tokens]:
    """`tokens` and the contents of every group in them, inner ones first."""
    found = [tokens]
    for sequence in found:
        found.extend(token.children for token in sequence if token.children)
    return found[::-1]


def variables(tokens: Tokens) -> Iterator[Token]:
    """The names in `tokens`, at any depth, that are neither attributes nor the keywords of arguments."""
    for sequence in sequences(tokens):
        for index, token in enumerate(sequence):
            is_keyword = sequence is not tokens and text_at(sequence, index + 1) == "="
            if token.is_identifier and text_at(sequence, index - 1) != "." and not is_keyword:
                yield token


def text_at(tokens: Tokens, index: int) -> str:
    return tokens[index].text if 0 <= index < len(tokens) else ""


def is_primary(tokens: Tokens) -> bool:
    """Whether an expression is an operand with only attributes, calls and subscripts after it."""
    return bool(tokens) and all(token.is_operand or token.text == "." for token in tokens)
