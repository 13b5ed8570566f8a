"""When an expression needs parentheses in a new position."""

import ast

(_YIELD, _TUPLE, _NAMED, _LAMBDA, _CONDITIONAL, _OR, _AND, _NOT, _COMPARE, _BIT_OR, _BIT_XOR, _BIT_AND, _SHIFT, _SUM,
 _PRODUCT, _UNARY, _POWER, _AWAIT, _ATOM) = range(19)  # fmt: skip

_OPERATORS: dict[type[ast.AST], int] = {
    ast.Or: _OR, ast.And: _AND, ast.Not: _NOT, ast.BitOr: _BIT_OR, ast.BitXor: _BIT_XOR, ast.BitAnd: _BIT_AND,
    ast.LShift: _SHIFT, ast.RShift: _SHIFT, ast.Add: _SUM, ast.Sub: _SUM, ast.Mult: _PRODUCT, ast.MatMult: _PRODUCT,
    ast.Div: _PRODUCT, ast.FloorDiv: _PRODUCT, ast.Mod: _PRODUCT, ast.UAdd: _UNARY, ast.USub: _UNARY,
    ast.Invert: _UNARY, ast.Pow: _POWER,
}  # fmt: skip
_EXPRESSIONS: dict[type[ast.AST], int] = {
    ast.Yield: _YIELD, ast.YieldFrom: _YIELD, ast.GeneratorExp: _YIELD, ast.NamedExpr: _YIELD, ast.Tuple: _TUPLE,
    ast.Lambda: _LAMBDA, ast.IfExp: _CONDITIONAL, ast.Compare: _COMPARE, ast.Await: _AWAIT,
}  # fmt: skip
OPERATOR_TEXT: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.MatMult: "@", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.LShift: "<<", ast.RShift: ">>", ast.BitOr: "|", ast.BitXor: "^", ast.BitAnd: "&",
}  # fmt: skip


def _strength(node: ast.AST) -> int:
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp):
        return _OPERATORS[type(node.op)]
    return _EXPRESSIONS.get(type(node), _ATOM)


def needs_parentheses(new: ast.AST, parent: ast.AST, old: ast.AST) -> bool:
    """Whether `new` needs parentheses where `old` stands in `parent`."""
    if isinstance(parent, ast.Attribute) and isinstance(new, ast.Constant):
        return type(new.value) is int
    return _strength(new) < _required(parent, old)


def _required(parent: ast.AST, child: ast.AST) -> int:
    match parent:
        case ast.Attribute() | ast.Await():
            return _ATOM
        case ast.Subscript():
            return _ATOM if child is parent.value else _TUPLE
        case ast.Call():
            return _ATOM if child is parent.func else _LAMBDA
        case ast.BinOp(op=ast.Pow()):
            return _AWAIT if child is parent.left else _UNARY
        case ast.BinOp():
            return _strength(parent) + (child is parent.right)
        case ast.UnaryOp():
            return _strength(parent)
        case ast.BoolOp() | ast.Compare():
            return _strength(parent) + 1
        case ast.Starred():
            return _BIT_OR
        case ast.IfExp():
            return _LAMBDA if child is parent.orelse else _OR
        case ast.comprehension():
            return _OR
        case ast.FormattedValue():
            return _CONDITIONAL
        case ast.Dict() if any(
            key is None and value is child for key, value in zip(parent.keys, parent.values, strict=True)
        ):
            return _BIT_OR
        case ast.Assign() | ast.AugAssign() | ast.Return() | ast.Expr() | ast.For():
            return _TUPLE
    return _LAMBDA
