"""Tuple parameters, and the commas that comprehensions no longer take."""

from collections.abc import Iterator
from itertools import takewhile

from gradfix.model import Replacement
from gradfix.source.python2.lexer import Token, Tokens, positions, sequences, split, text_at, variables
from gradfix.source.python2.source import LineEditor, append, replace

_MESSAGE = "Python 3 has no tuple parameters."


def repair_definition(editor: LineEditor, header: Tokens) -> None:
    """`def f((a, b)):` takes `a_b` and unpacks it first thing."""
    if text_at(header, 2) != "(" or header[-1].text != ":":
        return
    patterns = _patterns(header[2].children)
    edits, unpackings = [], []
    for pattern in patterns:
        name = _name_for(editor, pattern)
        edits.append(replace(pattern, name))
        if _is_tuple(pattern):
            unpackings.append(f"{_target_text(pattern)} = {name}")
    if unpackings:
        edits.append(editor.open_block_with(header, "; ".join(unpackings)))
    if edits:
        editor.add(patterns[0], _MESSAGE, *edits)


def repair_lambdas(editor: LineEditor, tokens: Tokens) -> None:
    """`lambda (k, v): v` becomes `lambda k_v: k_v[1]`."""
    for index in reversed([index for index, token in enumerate(tokens) if token.text == "lambda"]):
        colon = next(positions(tokens, ":", start=index + 1), len(tokens))
        if patterns := _patterns(tokens[index + 1 : colon]):
            body = tokens[colon + 1 : next(positions(tokens, ",", ":", "for", start=colon + 1), len(tokens))]
            if body:
                editor.add(patterns[0], _MESSAGE, *_lambda_edits(editor, tokens[index], patterns, tokens[colon], body))


def repair_comprehensions(editor: LineEditor, tokens: Tokens) -> None:
    for group in tokens:
        if group.text in ("[", "(") and any(token.text == "for" for token in group.children):
            if group.text == "[":
                _parenthesize_iterables(editor, group.children)
            elif group.children[-1].text == ",":
                message = "A generator that is the only argument takes no comma since Python 3.7."
                editor.add(group.children[-1], message, replace(group.children[-1], ""), conclusive=False)


def _parenthesize_iterables(editor: LineEditor, tokens: Tokens) -> None:
    for start in positions(tokens, "for"):
        clause = list(takewhile(lambda token: token.text not in ("for", "if"), tokens[start + 1 :]))
        keyword = next(positions(clause, "in"), len(clause))
        iterable = clause[keyword + 1 :]
        if len(split(iterable)) > 1:
            gap = editor.source.text[clause[keyword].end : iterable[0].start]
            end = iterable[0].start if gap == " " else clause[keyword].end
            opening = Replacement(clause[keyword].start, end, "in (")
            message = "A tuple that a comprehension loops over needs parentheses in Python 3."
            editor.add(iterable[0], message, opening, append(iterable[-1], ")"))


def _lambda_edits(
    editor: LineEditor, keyword: Token, patterns: list[Token], colon: Token, body: Tokens
) -> Iterator[Replacement]:
    items: dict[str, str] = {}
    for pattern in patterns:
        name = _name_for(editor, pattern)
        yield replace(pattern, " " * (pattern.start == keyword.end) + name)
        if _is_tuple(pattern):
            items.update(_items(pattern, name))
    if items and any(token.text in ("lambda", "for") for tokens in sequences(body) for token in tokens):
        # The body may bind the same names again, so it stays as it is, inside a lambda of its own.
        yield replace(colon, f": (lambda {', '.join(items)}:")
        yield append(body[-1], f")({', '.join(items.values())})")
    else:
        yield from (replace(token, items[token.text]) for token in variables(body) if token.text in items)


def _patterns(parameters: Tokens) -> list[Token]:
    groups = [parameter[0] for parameter in split(parameters) if text_at(parameter, 0) == "("]
    return [group for group in groups if _is_pattern(group)]


def _is_pattern(group: Token) -> bool:
    """Whether a group holds only names and groups of them, with a comma between each two."""
    return all(
        (token.text == ",") if index % 2 else (token.is_identifier or (token.text == "(" and bool(token.children)))
        for tokens in sequences([group])
        for index, token in enumerate(tokens)
    )


def _unwrap(pattern: Token) -> Token:
    while len(pattern.children) == 1:
        pattern = pattern.children[0]
    return pattern


def _is_tuple(pattern: Token) -> bool:
    return _unwrap(pattern).kind == "group"


def _name_for(editor: LineEditor, pattern: Token) -> str:
    if not _is_tuple(pattern):
        return _unwrap(pattern).text
    names = [name.strip("_") for name, _ in _items(pattern, "")]
    name = "_".join(filter(None, names))
    return editor.source.fresh_name(name if name.isidentifier() and "_" in name else f"items_{name}".rstrip("_"))


def _items(pattern: Token, value: str) -> Iterator[tuple[str, str]]:
    """Each name in a pattern, with the expression that takes it out of `value`."""
    pattern = _unwrap(pattern)
    if pattern.kind != "group":
        yield pattern.text, value
    for index, part in enumerate(filter(None, split(pattern.children))):
        yield from _items(part[0], f"{value}[{index}]")


def _target_text(pattern: Token, outermost: bool = True) -> str:
    pattern = _unwrap(pattern)
    if pattern.kind != "group":
        return pattern.text
    parts = [_target_text(part[0], False) for part in split(pattern.children) if part]
    if len(parts) == 1:
        return f"({parts[0]},)"
    return ", ".join(parts) if outermost else f"({', '.join(parts)})"
