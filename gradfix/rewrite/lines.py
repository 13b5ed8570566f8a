"""Lines, indentation and comments of a file."""

import ast
import io
import re
import tokenize

from gradfix.analysis.syntax import Module, per_module
from gradfix.model import Span

_INDENT = re.compile(r"[ \t\f]*")


def line_start(module: Module, offset: int) -> int:
    return module.text.rfind("\n", 0, offset) + 1


def line_end(module: Module, offset: int) -> int:
    """The offset just after the newline that ends the line."""
    return module.text.find("\n", offset) + 1 or len(module.text)


def indent_at(module: Module, offset: int) -> str:
    match = _INDENT.match(module.text, line_start(module, offset))
    return match[0].rpartition("\f")[2] if match else ""


def statement_span(module: Module, statement: ast.stmt) -> Span:
    """The statement with its decorators."""
    start, end = module.span(statement)
    if decorators := getattr(statement, "decorator_list", None):
        start = module.text.rindex("@", 0, module.span(decorators[0]).start)
    return Span(start, end)


def indent_of(module: Module, statement: ast.stmt) -> str:
    return indent_at(module, statement_span(module, statement).start)


def starts_line(module: Module, statement: ast.stmt) -> bool:
    start = statement_span(module, statement).start
    first = line_start(module, start)
    return not module.text[first:start].strip() and not _continues_line_above(module, first)


def _continues_line_above(module: Module, first: int) -> bool:
    return module.text.endswith("\\\n", 0, first) and "#" not in module.text[line_start(module, first - 1) : first]


def ends_line(module: Module, statement: ast.stmt) -> bool:
    end = module.span(statement).end
    return module.text[end : line_end(module, end)].lstrip(" \t;").startswith(("\n", "#"))


@per_module
def indent_step(module: Module) -> str:
    """One level of the file's indentation."""
    compound: list[ast.FunctionDef | ast.For | ast.If]
    compound = [*module.nodes(ast.FunctionDef), *module.nodes(ast.For), *module.nodes(ast.If)]
    for statement in compound:
        outer, inner = indent_of(module, statement), indent_of(module, statement.body[0])
        if starts_line(module, statement.body[0]) and inner.startswith(outer) and inner != outer:
            return inner[len(outer) :]
    return "    "


@per_module
def _multiline_strings(module: Module) -> list[Span]:
    literals = [constant for constant in module.nodes(ast.Constant) if isinstance(constant.value, str | bytes)]
    strings = [literal for literal in (*literals, *module.nodes(ast.JoinedStr)) if literal.lineno != literal.end_lineno]
    return [token for string in strings for token in _string_tokens(module, module.span(string))]


def _string_tokens(module: Module, span: Span) -> list[Span]:
    """Strings that are only joined over several lines may be indented; the inside of one string may not."""
    source = module.text[span.start : span.end]
    return [span] if '"""' in source or "'''" in source or "\\\n" in source else []


def is_inside_string(module: Module, offset: int) -> bool:
    return any(string.start < offset < string.end for string in _multiline_strings(module))


def comments_in(module: Module, start: int, end: int) -> list[Span]:
    if "#" not in module.text[start:end]:
        return []
    return [comment for comment in _comments(module) if start <= comment.start < end]


@per_module
def _comments(module: Module) -> list[Span]:
    tokens = tokenize.generate_tokens(io.StringIO(module.text).readline)
    starts = [
        (module.line_starts[token.start[0] - 1] + token.start[1], token)
        for token in tokens
        if token.type == tokenize.COMMENT
    ]
    return [Span(start, start + len(token.string)) for start, token in starts]
