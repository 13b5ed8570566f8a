"""Numbers, strings, backquotes and `<>`."""

import re

from gradfix.model import Replacement
from gradfix.source.encoding import declared_encoding, encoded
from gradfix.source.python2.lexer import Token, Tokens, split
from gradfix.source.python2.source import LineEditor, replace

_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|N\{[\w -]+\}|.)", re.DOTALL)


def repair_literals(editor: LineEditor, tokens: Tokens) -> None:
    for index, token in enumerate(tokens):
        if token.kind == "number":
            _repair_number(editor, token)
        elif token.kind == "string":
            _repair_string(editor, token, tokens[max(index - 1, 0) : index + 2])
        elif token.text == "<>":
            editor.add(token, "`<>` is `!=` in Python 3.", replace(token, "!="))
        elif token.text == "`":
            _repair_backquotes(editor, token)


def split_prefix(token: Token) -> tuple[str, str]:
    """A string's prefix, in lower case, and the rest from its opening quote."""
    quoted = token.text.lstrip("bBfFrRtTuU")
    return token.text[: -len(quoted)].lower(), quoted


def _repair_number(editor: LineEditor, token: Token) -> None:
    digits = token.text.rstrip("lL")
    if digits != token.text and editor.source.text.startswith(".", token.end):
        digits += " "  # `1.real` would be a float and a name.
    if re.fullmatch("0+[1-7][0-7]* ?", digits):
        editor.add(token, "An octal literal starts with `0o` in Python 3.", replace(token, f"0o{digits[1:]}"))
    elif digits != token.text:
        editor.add(token, "An integer has no `L` suffix in Python 3.", replace(token, digits))


def _repair_backquotes(editor: LineEditor, token: Token) -> None:
    opening, closing = ("repr((", "))") if len(split(token.children)) > 1 else ("repr(", ")")
    space = " " if editor.source.text[token.start - 1 : token.start].isalnum() else ""
    editor.add(
        token,
        "Backquotes are `repr(...)` in Python 3.",
        Replacement(token.start, token.start + 1, space + opening),
        Replacement(token.end - 1, token.end, closing),
    )


def _repair_string(editor: LineEditor, token: Token, neighbours: Tokens) -> None:
    prefix, quoted = split_prefix(token)
    if prefix == "ur":
        editor.add(token, "Python 3 has no `ur` prefix.", replace(token, _raw_unicode(quoted)))
    elif "b" in prefix and any(other.kind == "string" and "b" not in split_prefix(other)[0] for other in neighbours):
        unprefixed = prefix.replace("b", "") + quoted
        editor.add(token, "Python 3 does not join a bytes literal to a string.", replace(token, unprefixed))
    elif prefix == "b" and not quoted.isascii():
        escaped = _escape_bytes(token.text, declared_encoding(editor.source.text[:1000].encode(errors="replace")))
        editor.add(token, "A bytes literal holds only ASCII in Python 3.", replace(token, escaped), conclusive=False)
    elif not prefix and "\\" in quoted and "unicode_literals" not in editor.source.futures:
        _repair_escapes(editor, token)


def _raw_unicode(quoted: str) -> str:
    r"""A `ur` string is raw, except that it does read `\u` escapes."""
    if not any(len(escape) > 2 and escape[1] in "uU" for escape in _ESCAPE.findall(quoted)):
        return "r" + quoted
    kept = {"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n\\\n"}
    return _ESCAPE.sub(
        lambda match: match[0] if match[0][1] in "uU" else "\\\\" + kept.get(match[0][1], match[0][1:]), quoted
    )


def _escape_bytes(literal: str, encoding: str) -> str:
    def escape(match: re.Match[str]) -> str:
        if match[2] is None:
            return match[0]
        return 2 * match[1] + "".join(f"\\x{byte:02x}" for byte in encoded(match[2], encoding))

    return re.sub(r"\\\\|(\\?)([^\x00-\x7f]+)", escape, literal)


def _repair_escapes(editor: LineEditor, token: Token) -> None:
    if any(escape in (r"\u", r"\U", r"\N") for escape in _ESCAPE.findall(token.text)):
        doubled = _ESCAPE.sub(lambda match: "\\" * (match[0][1] in "uUN") + match[0], token.text)
        message = r"`\u`, `\U` and `\N` start escapes in every Python 3 string, so the backslash must be doubled."
        editor.add(token, message, replace(token, doubled), conclusive=False)
