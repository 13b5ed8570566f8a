"""Names that later became keywords: `async`, `await` and `nonlocal`."""

from gradfix.model import Replacement
from gradfix.source.python2.lexer import Tokens, positions, text_at
from gradfix.source.python2.source import LineEditor, Source, append, replace

_ASYNC = "`async` is a keyword since Python 3.7"
_TORCH_METHODS = ("cuda", "copy_", "to", "type")


def repair_names(editor: LineEditor, tokens: Tokens) -> None:
    if text_at(tokens, 0) in ("from", "import"):
        return  # A module's name is also its file's.
    for index, token in enumerate(tokens):
        if token.text == "(" and "async" in editor.source.words:
            _repair_async_argument(editor, tokens, index)
        elif token.text == "async" and text_at(tokens, index + 1) not in ("def", "for", "with"):
            _repair_async_name(editor, tokens, index)
        elif token.text in ("await", "nonlocal") and _is_used_as_name(editor.source, tokens, index):
            message = f"`{token.text}` is a keyword in Python 3; this name becomes `{token.text}_`."
            editor.add(token, message, replace(token, f"{token.text}_"), conclusive=token.text == "nonlocal")


def _is_used_as_name(source: Source, tokens: Tokens, index: int) -> bool:
    word = tokens[index].text
    if index + 1 < len(tokens) and (tokens[index + 1].is_identifier or tokens[index + 1].text in ("print", "exec")):
        return False
    if source.is_python2 or word == "nonlocal":
        return True
    signs = [(".", word), ("def", word), ("class", word), *((word, after) for after in ("=", ",", ".", ":"))]
    return not source.pairs.isdisjoint(signs)


def _repair_async_argument(editor: LineEditor, tokens: Tokens, group: int) -> None:
    arguments = tokens[group].children
    is_definition = text_at(tokens, group - 2) == "def"
    # Code that spells the name in a string takes it out of `**kwargs`, so the name has to stay.
    is_looked_up = not editor.source.words.isdisjoint(("'async'", '"async"'))
    must_stay = is_looked_up and not is_definition and text_at(tokens, group - 1) not in _TORCH_METHODS
    for index, token in enumerate(arguments):
        if token.text != "async" or text_at(arguments, index + 1) != "=" or index + 2 == len(arguments):
            continue
        if must_stay and text_at(arguments, index + 2) != ",":
            value = arguments[index + 2 :]
            last = value[next(positions(value, ","), 0) - 1]
            edits = Replacement(token.start, value[0].start, '**{"async": '), append(last, "}")
            editor.add(token, f"{_ASYNC}, so this argument goes through `**`.", *edits, conclusive=False)
        else:
            message = f"{_ASYNC}; PyTorch calls this argument `non_blocking`."
            editor.add(token, message, replace(token, "non_blocking"), conclusive=False)


def _repair_async_name(editor: LineEditor, tokens: Tokens, index: int) -> None:
    token = tokens[index]
    first = index
    while text_at(tokens, first - 1) == "." and first >= 2 and tokens[first - 2].is_identifier:
        first -= 2
    if first == index - 2 and tokens[first].text == "asyncio":
        editor.add(token, f"{_ASYNC}; use `ensure_future`.", replace(token, "ensure_future"), conclusive=False)
    elif first < index and text_at(tokens, first - 1) != "." and _is_foreign_attribute(editor.source, tokens, first):
        opening = Replacement(tokens[first].start, tokens[first].start, "getattr(")
        closing = Replacement(tokens[index - 1].start, token.end, ', "async")')
        editor.add(token, f"{_ASYNC}, so this attribute is read with `getattr`.", opening, closing, conclusive=False)
    elif not _is_argument(editor, tokens, index):
        editor.add(token, f"{_ASYNC}; it becomes `non_blocking`.", replace(token, "non_blocking"), conclusive=False)


def _is_argument(editor: LineEditor, tokens: Tokens, index: int) -> bool:
    """Whether this is `async=` between parentheses, which is repaired with its call."""
    is_statement = any(tokens is statement for statement in editor.source.statements[editor.index])
    return text_at(tokens, index + 1) == "=" and not is_statement


def _is_foreign_attribute(source: Source, tokens: Tokens, first: int) -> bool:
    """Whether the attribute is set where no rename reaches, as `argparse` does for `--async`."""
    is_own = tokens[first].text in ("self", "ctx", "cls") and text_at(tokens, first + 2) == "async"
    return not is_own and ("def", "async") not in source.pairs and not source.assigns_async
