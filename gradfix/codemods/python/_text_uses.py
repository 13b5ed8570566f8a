"""The places that take text, and either raise an error for bytes or show them as `b'...'`."""

import ast

from gradfix.analysis.graph import Place, earlier_places, follow
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, passed_values, reaching
from gradfix.analysis.values import TEXT_FILE, Kind, operand_values

_NEVER_BYTES = (Kind.STRING, Kind.NUMBER, Kind.TENSOR, Kind.SHAPE)


def same_kind(module: Module, node: ast.AST) -> ast.AST | None:
    """The call that gives text for text and bytes for bytes."""
    keeps = module.attribute_of(node) in ("strip", "lstrip", "rstrip", "lower", "upper")
    return module.call_of(module.parent(node)) if keeps else None


def rejects_bytes(module: Module, use: ast.AST, is_item: bool) -> bool:
    match module.parent(use):
        case ast.BinOp(left, ast.Add(), right) | ast.AugAssign(left, ast.Add(), right) if not is_item:
            return operand_values(module, right if left is use else left).certainly(Kind.STRING)
        case ast.Call(ast.Attribute(owner, "join")) if is_item:
            return operand_values(module, owner).certainly(Kind.STRING)
        case ast.Call(ast.Attribute(owner, "write")) if not is_item:
            return operand_values(module, owner).each == {TEXT_FILE}
        case ast.Attribute(_, "split" | "replace" | "startswith" | "endswith") as method if not is_item:
            given = getattr(module.call_of(method), "args", [])
            return bool(given) and operand_values(module, given[0]).certainly(Kind.STRING)
    return False


def shows_bytes(module: Module, use: ast.AST, is_item: bool) -> bool:
    taker = module.call_taking(use) or module.parent(use)
    match taker:
        case ast.BinOp(template, ast.Mod(), right) if right is use:
            return operand_values(module, template).certainly(Kind.STRING)
        case ast.Call(ast.Attribute(_, "format") | ast.Name("print")) | ast.Call(ast.Name("str"), [_], []):
            return not is_item
    return False


def formatted_bytes(text: Site) -> tuple[Module, ast.expr] | None:
    """A value that may be bytes, and that `str` or a format has put into the text."""
    places = follow([Place(*text)], _earlier_text).steps
    shown = ((module, part) for module, node, _ in places for part in _formatted(module, node))
    return next((part for part in shown if operand_values(*part).without(*_NEVER_BYTES).each), None)


def _formatted(module: Module, node: ast.AST) -> list[ast.expr]:
    """What an expression turns into text, whatever its type."""
    match node:
        case ast.Call(ast.Name("str" | "unicode" | "format"), [value], []) | ast.FormattedValue(value):
            return [value]
        case ast.Call(ast.Attribute(_, "format")):
            return passed_values(node)
        case ast.BinOp(template, ast.Mod(), values) if operand_values(module, template).certainly(Kind.STRING):
            return values.elts if isinstance(values, ast.Tuple) else [values]
    return []


def _earlier_text(place: Place) -> list[Place]:
    """The pieces that a text is put together from, or cut out of."""
    module, node, slots = place
    parts: list[ast.AST] = [*_formatted(module, node)]
    match node:
        case ast.Call(ast.Attribute(owner), given) if operand_values(module, owner).certainly(Kind.STRING):
            lists = [Place(module, part, (None,)) for part in given if module.attribute_of(owner) == "join"]
            return [*lists, *(Place(module, part) for part in (owner, *given, *parts))]
        case ast.Call(func) if qualified_name(module, func):
            parts += passed_values(node) if operand_values(module, node).certainly(Kind.STRING) else []
        case ast.Subscript(whole) if operand_values(module, whole).certainly(Kind.STRING):
            return [Place(module, whole)]
        case ast.BinOp(left, ast.Add(), right):
            return [Place(module, left, slots), Place(module, right, slots)]
        case ast.JoinedStr(pieces):
            parts += pieces
        case ast.Name() if update := module.update_of(node):
            changes = [update.value, *(binding.node for binding in reaching(module, node))]
            return [Place(module, change, slots) for change in changes]
    earlier = [found for found in earlier_places(place) if isinstance(found, Place)]
    return [*earlier, *(Place(module, part) for part in parts)]
