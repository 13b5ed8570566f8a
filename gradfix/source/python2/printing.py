"""The `print` statement."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gradfix.model import Replacement
from gradfix.source.python2.lexer import Tokens, is_primary, split, text_at
from gradfix.source.python2.literals import split_prefix
from gradfix.source.python2.source import LineEditor, append

_MESSAGE = "`print` is a function in Python 3."
_ENDS_IN_BREAK = re.compile(r"""(?:(?<!\\)(?:\\\\)*\\[ntr]|(?<!\\)[\n\t])(?:'|"|'{3}|"{3})\Z""")


def repair_print(editor: LineEditor, statement: Tokens) -> None:
    if not _is_print_statement(editor, statement):
        return
    keyword, end = statement[0], statement[-1].end
    has_stream = text_at(statement, 1) == ">>"
    items = split(statement[1 + has_stream :]) if len(statement) > 1 else []
    if len(items) > 1 and not items[-1]:
        items.pop()
    if not all(items):
        return
    stream = [f"file={editor.take(items.pop(0))}"] if has_stream else []
    if not items:
        editor.add(keyword, _MESSAGE, Replacement(keyword.start, end, f"print({''.join(stream)})"))
        return
    options = "".join(f", {option}" for option in (*_spacing(editor, statement, items), *stream))
    first, last = items[0][0], items[-1][-1]
    if first is last and first.text == "(" and len(split(first.children)) == 1 and _is_plain(first.children):
        edits = [Replacement(keyword.start, first.start, "print"), append(first.children[-1], options)]
        editor.add(keyword, _MESSAGE, *edits, Replacement(last.end, end, ""))
    else:
        opening = editor.join(keyword.start, first.start, "print(")
        editor.add(keyword, _MESSAGE, opening, *_glue(editor, items), Replacement(last.end, end, f"{options})"))


def _spacing(editor: LineEditor, statement: Tokens, items: list[Tokens]) -> Iterator[str]:
    """The `sep` and `end` arguments that write what the statement wrote."""
    quote = next((token.text[-1] for token in statement if token.kind == "string"), '"')
    if len(items) > 1 and all(map(_ends_in_break, items[:-1])):
        yield f"sep={quote}{quote}"
    if statement[-1].text == ",":
        is_bare = _ends_in_break(items[-1]) or _is_followed_by_line_end(editor, statement)
        yield f"end={quote}{'' if is_bare else ' '}{quote}"


def _is_print_statement(editor: LineEditor, statement: Tokens) -> bool:
    """Whether this cannot be Python 3, or is in a Python 2 file and would mean something else as Python 3."""
    rest = statement[1:]
    if starts_second_operand(rest) or (text_at(rest, 0) == ">>" and text_at(rest, 1) in ("not", "lambda")):
        return True
    if not editor.source.is_python2 or "print_function" in editor.source.futures:
        return False
    if len(rest) == 1 and rest[0].text == "(":
        # `print("loss", x)` was meant as a call, although Python 2 showed a tuple; `print (x, y)` was meant as one.
        items = split(rest[0].children)
        is_spaced = statement[0].end < rest[0].start
        return is_spaced and len(items) > 1 and rest[0].children[0].kind != "string" and _is_plain(rest[0].children)
    return text_at(rest, 0) in ("", "(", "[", "-", "+", ">>")


def starts_second_operand(tokens: Tokens) -> bool:
    """Whether `tokens` cannot follow a name in Python 3."""
    if not tokens:
        return False
    first = tokens[0]
    if first.text == "[":
        return not first.children or any(token.text == "for" for token in first.children)
    if first.text == "not":
        return text_at(tokens, 1) != "in"
    return first.text in ("lambda", "~") or (first.is_operand and first.text != "(")


def _is_plain(arguments: Tokens) -> bool:
    """Whether the inside of parentheses is an ordinary expression, not keywords or a generator."""
    starts = (text_at(item, 0) for item in split(arguments))
    return (
        bool(arguments)
        and not any(token.text in ("=", "for", "yield") for token in arguments)
        and not any(start in ("*", "**") for start in starts)
    )


def _ends_in_break(item: Tokens) -> bool:
    """Whether an item is text that ends in a line break or a tab, after which Python 2 writes no space."""
    if any(token.kind == "name" and not token.is_identifier for token in item):
        return False
    term = split(item, "+")[-1]
    count = next((index for index, token in enumerate(term) if token.kind != "string"), len(term))
    after = [token.text for token in term[count:]]
    if not count or not (after in ([], [".", "format", "("]) or (after[0] == "%" and is_primary(term[count + 1 :]))):
        return False
    prefix, quoted = split_prefix(term[count - 1])
    return "r" not in prefix and _ENDS_IN_BREAK.search(quoted[-100:]) is not None


def _glue(editor: LineEditor, items: list[Tokens]) -> Iterator[Replacement]:
    """Joins with `+` the items between which Python 2 writes no space, unless `sep` does it for all."""
    if all(map(_ends_in_break, items[:-1])):
        return
    for left, right in pairwise(items):
        if _ends_in_break(left):
            is_text = all(token.kind == "string" for token in right)
            yield editor.join(left[-1].end, right[0].start, " + " if is_text else " + str(")
            if not is_text:
                yield append(right[-1], ")")


def _is_followed_by_line_end(editor: LineEditor, statement: Tokens) -> bool:
    """Whether a bare `print` comes next in the same block, so that the pending space is never written."""
    line, *later = editor.source.lines[editor.index : editor.index + 2]
    if not later or len(line.tokens) != len(statement) or statement[1].text == ">>":
        return False
    return later[0].indent == line.indent and [token.text for token in later[0].tokens] == ["print"]
