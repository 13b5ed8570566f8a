"""New expressions built from templates and existing nodes, with parentheses where they are needed."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from gradfix.analysis.syntax import Module, parent_map, per_module
from gradfix.model import Edit, Span
from gradfix.rewrite.precedence import needs_parentheses

_HOLE = re.compile(r"_hole(\d+)_")
Parts = tuple[str | Span, ...]


@dataclass(frozen=True)
class Code:
    """New code. `shape` tells how tightly it binds; `needs` are the imports and helpers it relies on."""

    parts: Parts
    shape: ast.AST
    needs: tuple[Edit, ...] = ()


# An existing node is copied as it is written. A string is the text of an expression.
Operand = ast.AST | Code | str


def hole(number: int) -> str:
    """A name that stands for an operand while a template or a libcst fragment is worked on."""
    return f"_hole{number}_"


def fill(text: str, operands: Sequence[Parts]) -> Parts:
    """`text` with each hole replaced by its operand."""
    pieces = _HOLE.split(text)
    groups = [operands[int(piece)] if index % 2 else (piece,) for index, piece in enumerate(pieces)]
    return tuple(part for group in groups for part in group if part != "")


def as_code(module: Module, operand: Operand) -> Code:
    if isinstance(operand, Code):
        return operand
    if isinstance(operand, str):
        return Code((operand,), _parse(operand))
    if isinstance(operand, ast.Tuple | ast.GeneratorExp) and is_bracketed(module, operand):
        return Code((module.span(operand),), ast.List([]))
    return Code((module.span(operand),), operand)


def expression(module: Module, template: str, *operands: Operand) -> Code:
    """The expression `template`, with `{}` or `{0}` standing for the operands: `expression(module, "{}.t()", a)`."""
    text = template.format(*map(hole, range(len(operands))))
    root, codes = _parse(text), [as_code(module, operand) for operand in operands]
    parents = parent_map(root)
    filled = [code.parts for code in codes]
    for node, parent in parents.items():
        if isinstance(node, ast.Name) and (match := _HOLE.fullmatch(node.id)):
            number = int(match[1])
            if node is root:
                return codes[number]
            is_argument = isinstance(parent, ast.keyword) or node in getattr(parent, "args", ())
            spills = not is_argument and spills_over_lines(module, codes[number])
            if spills or needs_parentheses(codes[number].shape, parent, node):
                filled[number] = ("(", *codes[number].parts, ")")
    shape = ast.List([]) if isinstance(root, ast.Tuple | ast.GeneratorExp) and text.startswith("(") else root
    return Code(fill(text, filled), shape, tuple(edit for code in codes for edit in code.needs))


def replace(module: Module, node: ast.AST, template: str, *operands: Operand) -> list[Edit]:
    """Replace an expression: `replace(module, node, "{}.item()", tensor)`. An operand may be `node` itself."""
    code = expression(module, template, *operands)
    parts = code.parts
    spills = spills_over_lines(module, code) and not _is_within_brackets(module, node)
    loose = spills or needs_parentheses(code.shape, module.parent(node), node)
    if (loose and not is_parenthesized(module, node)) or _owns_call_parentheses(module, node):
        parts = ("(", *parts, ")")
    start, end = module.span(node)
    # `return(x).y` may lose the parenthesis that kept it apart from the keyword.
    space = (" ",) if start and module.text[start - 1].isalnum() and module.text[start] in "([" else ()
    return [Edit(module.path, start, end, space + parts), *code.needs]


def call_method(module: Module, node: ast.expr, name: str) -> list[Edit]:
    """`node` becomes `node.name()`."""
    return replace(module, node, f"{{}}.{name}()", node)


def rename(module: Module, node: ast.Name | ast.Attribute | ast.arg | ast.keyword, name: str) -> list[Edit]:
    """Change a name, the last part of a dotted name, a parameter's name or an argument's keyword."""
    start, end = module.span(node)
    if isinstance(node, ast.Attribute):
        start = end - len(node.attr)
    elif isinstance(node, ast.arg | ast.keyword):
        end = start + len(node.arg or "")
    return [Edit(module.path, start, end, (name,))]


def string(module: Module, value: str, at: ast.AST | None = None) -> str:
    """A string literal in the file's usual quotes, or in the other ones if `at` is inside an f-string."""
    quote = _usual_quote(module)
    if at and (outer := module.enclosing(at, ast.JoinedStr)):
        quote = "'" if module.source(outer).endswith('"') else '"'
    return f"{quote}{value}{quote}"


@per_module
def _usual_quote(module: Module) -> str:
    strings = [constant for constant in module.nodes(ast.Constant) if isinstance(constant.value, str)]
    endings = [module.source(string)[-2:] for string in strings[:200]]
    singles, doubles = (sum(ending[-1:] == quote != ending[:1] for ending in endings) for quote in "'\"")
    return "'" if singles > doubles else '"'


def text_of(module: Module, parts: Parts) -> str:
    return "".join(part if isinstance(part, str) else module.text[part.start : part.end] for part in parts)


def spills_over_lines(module: Module, code: Code) -> bool:
    """Whether the code breaks a line outside any brackets of its own."""
    text = text_of(module, code.parts)
    if "\n" not in text or not isinstance(code.shape, ast.expr):
        return False
    try:
        _parse(text)
    except SyntaxError:
        return True
    return False


def is_parenthesized(module: Module, node: ast.AST) -> bool:
    """Whether `node` stands alone between parentheses that are not a call's."""
    start, end = module.span(node)
    before, after = module.text[max(start - 200, 0) : start].rstrip(), module.text[end : end + 200].lstrip()
    parent = module.parent(node)
    is_argument = isinstance(parent, ast.Call) and parent.func is not node
    return before.endswith("(") and after.startswith(")") and not is_argument


def is_bracketed(module: Module, node: ast.Tuple | ast.GeneratorExp) -> bool:
    """Whether a tuple has parentheses of its own, unlike `(a), (b)`."""
    source = module.source(node)
    return source.startswith("(") and source.endswith(")") and isinstance(_parse_or_none(f"_{source}"), ast.Call)


def _owns_call_parentheses(module: Module, node: ast.AST) -> bool:
    """The span of the generator in `f(x for x in y)` takes in the call's parentheses."""
    parent = module.parent(node)
    return (
        isinstance(node, ast.GeneratorExp)
        and isinstance(parent, ast.Call)
        and (module.span(parent).end == module.span(node).end)
    )


def _is_within_brackets(module: Module, node: ast.AST) -> bool:
    parent = module.parent(node)
    is_argument = isinstance(parent, ast.Call) and parent.func is not node
    return is_argument or isinstance(parent, ast.keyword | ast.List | ast.Dict | ast.Set)


@lru_cache(maxsize=512)
def _parse(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _parse_or_none(text: str) -> ast.expr | None:
    try:
        return _parse(text)
    except SyntaxError:
        return None
