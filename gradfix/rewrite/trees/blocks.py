"""Builds and reshapes statements as libcst nodes, so that libcst writes their indentation and semicolons."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import libcst as cst
from libcst import ensure_type

_ANYTHING = cst.Name("_")


class Depth(NamedTuple):
    """The indentation of a block, and one level of its file's."""

    indent: str
    step: str


@lru_cache(maxsize=1024)
def lines(statements: tuple[str, ...], depth: Depth) -> str:
    """New statements and comments, each on lines of its own."""
    return _written(_new(statements), depth)


@lru_cache(maxsize=1024)
def one_line(statements: tuple[str, ...]) -> str:
    """New simple statements that share a line."""
    parsed = [ensure_type(cst.parse_statement(text), cst.SimpleStatementLine) for text in statements]
    joined = cst.SimpleStatementLine([small for line in parsed for small in line.body])
    return cst.Module([joined], has_trailing_newline=False).code


@lru_cache(maxsize=256)
def decorator(expression: str, depth: Depth) -> str:
    return _written([cst.Decorator(cst.parse_expression(expression))], depth)


@lru_cache(maxsize=256)
def moved(source: str, depth: Depth, new_indent: str) -> str:
    """Existing statements in another block."""
    return _written(_existing(source, depth), depth._replace(indent=new_indent))


@lru_cache(maxsize=256)
def wrapped(source: str, depth: Depth, header: str) -> str:
    """Existing statements under a header such as `with x`."""
    block = cst.parse_statement(f"{header}: pass").with_changes(body=cst.IndentedBlock(_existing(source, depth)))
    return _written([block], depth)


@lru_cache(maxsize=256)
def as_alternative(source: str, depth: Depth, test: str, statements: tuple[str, ...]) -> str:
    """Existing statements as the `else` of a new `if`."""
    otherwise = cst.Else(cst.IndentedBlock(_existing(source, depth)))
    return _written([cst.If(cst.parse_expression(test), _block(_new(statements)), otherwise)], depth)


@lru_cache(maxsize=256)
def split_elif(source: str, depth: Depth, statements: tuple[str, ...]) -> str:
    """An `elif` and the clauses after it, as an `else` that first runs new statements."""
    chain = ensure_type(_existing(f"{depth.indent}if _: pass\n{source}", depth)[0], cst.If)
    return _written([cst.Else(_block([*_new(statements), ensure_type(chain.orelse, cst.If)]))], depth)


def _new(statements: Sequence[str]) -> list[cst.CSTNode]:
    modules = [cst.parse_module(f"{text}\n") for text in statements]
    nodes = [node for module in modules for node in (*module.header, *module.body, *module.footer)]
    return [node for template in nodes if isinstance(node := template.visit(_BareBlankLines()), cst.CSTNode)]


class _BareBlankLines(cst.CSTTransformer):
    """A blank line at the top level of a template would gain the indentation of its new block."""

    def leave_EmptyLine(self, original_node: cst.EmptyLine, updated_node: cst.EmptyLine) -> cst.EmptyLine:
        return updated_node if updated_node.comment else cst.EmptyLine(indent=False)


def _existing(source: str, depth: Depth) -> Sequence[cst.BaseStatement]:
    # libcst takes the usual step from the first block that it meets, and parses nothing that starts indented.
    opening = f"if _:\n{depth.step}pass\npass\n" + "if _:\n" * bool(depth.indent)
    body = cst.parse_module(opening + source).body[2:]
    return ensure_type(ensure_type(body[0], cst.If).body, cst.IndentedBlock).body if depth.indent else body


def _block(nodes: Sequence[cst.CSTNode], indent: str | None = None) -> cst.IndentedBlock:
    # A block writes whatever takes whole lines, such as a comment, a decorator or a clause.
    return cst.IndentedBlock([], indent=indent).with_changes(body=nodes)


def _written(nodes: Sequence[cst.CSTNode], depth: Depth) -> str:
    module = cst.Module([], default_indent=depth.step)
    if not depth.indent:
        return "".join(map(module.code_for_node, nodes))
    return module.code_for_node(cst.If(_ANYTHING, _block(nodes, depth.indent))).partition("\n")[2]
