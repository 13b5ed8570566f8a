"""Verbs for arguments, tuples, parameters and bases."""

import ast
import re
from collections.abc import Sequence

from gradfix.analysis.syntax import FunctionNode, Module, all_parameters, default_of
from gradfix.model import Edit, Span
from gradfix.rewrite.code import Code, Operand, Parts, as_code, fill, hole, is_bracketed

# Between the items of a list there are no strings, so comments and brackets are all there is to tell apart.
_BRACKET_OR_COMMENT = re.compile(r"#.*|[()]")


def named(module: Module, name: str, value: Operand) -> Code:
    """The argument `name=value`."""
    code = as_code(module, value)
    return Code((f"{name}=", *_as_item(code)), ast.Name(name), code.needs)


def _as_item(code: Code) -> Parts:
    is_loose = isinstance(code.shape, ast.Tuple | ast.Yield | ast.YieldFrom | ast.GeneratorExp | ast.NamedExpr)
    return ("(", *code.parts, ")") if is_loose else code.parts


def starred(module: Module, value: Operand) -> Code:
    """The item `*value`."""
    code = as_code(module, value)
    is_simple = isinstance(code.shape, ast.Name | ast.Attribute | ast.Call | ast.Subscript | ast.List)
    return Code(("*", *code.parts) if is_simple else ("*(", *code.parts, ")"), ast.Name("_"), code.needs)


def verbatim(*parts: str | Span) -> Code:
    """An item that is no expression, such as a parameter with its default."""
    return Code(parts, ast.Name("_"))


def arguments_of(call: ast.Call) -> list[ast.expr | ast.keyword]:
    """The call's arguments, as they are written from left to right."""
    items: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    return sorted(items, key=lambda item: (item.lineno, item.col_offset))


def set_arguments(module: Module, call: ast.Call, arguments: Sequence[Operand]) -> list[Edit]:
    """Give a call these arguments: its own nodes (keywords too) in any order, and new ones. The layout is kept."""
    old, end = arguments_of(call), module.span(call).end
    if old and module.span(old[0]).end == end:
        # The generator in `f(x for x in y)` shares the call's parentheses.
        return _set_items(module, module.span(old[0]), {}, arguments, around="()", skeleton="")
    opening = _next_opening(module, module.span(call.func).end)
    return _set_items(module, Span(opening + 1, end - 1), {node: module.span(node) for node in old}, arguments)


def add_arguments(module: Module, call: ast.Call, *arguments: Operand) -> list[Edit]:
    return set_arguments(module, call, [*arguments_of(call), *arguments])


def remove_arguments(module: Module, call: ast.Call, *unwanted: ast.AST) -> list[Edit]:
    return set_arguments(module, call, [given for given in arguments_of(call) if given not in unwanted])


def set_elements(module: Module, node: ast.Tuple | ast.List, elements: Sequence[Operand]) -> list[Edit]:
    """Give a tuple or list, read or assigned, these elements: its own in any order, and new ones."""
    start, end = module.span(node)
    bracketed = isinstance(node, ast.List) or is_bracketed(module, node)
    inside = Span(start + bracketed, end - bracketed)
    old: dict[ast.AST, Span] = {element: module.span(element) for element in node.elts}
    around = "" if bracketed or elements else "()"
    return _set_items(module, inside, old, elements, lone_comma=isinstance(node, ast.Tuple), around=around)


def parameter_span(module: Module, function: FunctionNode, parameter: ast.arg) -> Span:
    """The parameter with its stars, annotation and default."""
    start, end = module.span(parameter)
    if parameter in (function.args.vararg, function.args.kwarg):
        start = module.text.rindex("**" if parameter is function.args.kwarg else "*", 0, start)
    if default := default_of(function, parameter):
        opened = _brackets(module, end, module.span(default).start).count("(")
        end = module.span(default).end
        for _ in range(opened):
            end = _next_bracket(module, end, ")") + 1
    return Span(start, end)


def moved_parameter(module: Module, function: FunctionNode, parameter: ast.arg, with_default: bool) -> Code:
    """A parameter of one function, for the list of another."""
    return verbatim(parameter_span(module, function, parameter) if with_default else module.span(parameter))


def set_parameters(module: Module, function: FunctionNode, parameters: Sequence[Operand]) -> list[Edit]:
    """Give a function these parameters: its own, and new ones. It may have no bare `*` or `/`."""
    old: dict[ast.AST, Span] = {
        parameter: parameter_span(module, function, parameter) for parameter in all_parameters(function)
    }
    opening = _next_opening(module, module.span(function).start)
    closing = _next_bracket(module, max((span.end for span in old.values()), default=opening), ")")
    return _set_items(module, Span(opening + 1, closing), old, parameters)


def insert_parameter(module: Module, function: FunctionNode, name: str, after: ast.arg | None = None) -> list[Edit]:
    """Add a parameter after another one, or at the start."""
    from gradfix.rewrite.trees.commas import rearranged

    order: tuple[int, ...]
    if after:
        position, order = parameter_span(module, function, after).end, (0, 1)
    else:
        position = _next_opening(module, module.span(function).start) + 1
        order = (1, 0) if all_parameters(function) else (1,)
    # The neighbour is left out of the edit, so that other edits of the signature can go with it.
    return [Edit(module.path, position, position, fill(rearranged(hole(0), order), [(), (name,)]))]


def with_arguments(module: Module, call: ast.Call, *arguments: Operand) -> Code:
    """A copy of a call with further arguments."""
    (start, end), (inside, *needs) = module.span(call), add_arguments(module, call, *arguments)
    return Code((Span(start, inside.start), *inside.parts, Span(inside.end, end)), call, tuple(needs))


def list_to_tuple(module: Module, node: ast.List) -> list[Edit]:
    start, end = module.span(node)
    old: dict[ast.AST, Span] = {element: module.span(element) for element in node.elts}
    (inside,) = _set_items(module, Span(start + 1, end - 1), old, node.elts, lone_comma=True, around="()")
    return [Edit(module.path, start, end, inside.parts)]


def set_bases(module: Module, cls: ast.ClassDef, bases: Sequence[Operand]) -> list[Edit]:
    """Give a class that has bases these ones instead."""
    old: dict[ast.AST, Span] = {base: module.span(base) for base in (*cls.bases, *cls.keywords)}
    opening = _next_opening(module, module.span(cls).start)
    closing = _next_bracket(module, max(span.end for span in old.values()), ")")
    if not bases and not cls.keywords:
        return [Edit(module.path, opening, closing + 1)]
    return _set_items(module, Span(opening + 1, closing), old, [*bases, *cls.keywords])


def set_imported_names(module: Module, statement: ast.Import | ast.ImportFrom, names: Sequence[Operand]) -> list[Edit]:
    """Give an import these names, at least one: its own aliases, and new ones."""
    old: dict[ast.AST, Span] = {name: module.span(name) for name in statement.names}
    return _set_items(module, Span(old[statement.names[0]].start, old[statement.names[-1]].end), old, names)


def _set_items(
    module: Module,
    inside: Span,
    old: dict[ast.AST, Span],
    new: Sequence[Operand],
    lone_comma: bool = False,
    around: str = "",
    skeleton: str | None = None,
) -> list[Edit]:
    from gradfix.rewrite.trees.commas import rearranged

    if skeleton is None:
        skeleton, position = "", inside.start
        for number, span in enumerate(old.values()):
            skeleton += module.text[position : span.start] + hole(number)
            position = span.end
        skeleton += module.text[position : inside.end]
    numbers = {node: number for number, node in enumerate(old)}
    operands: list[Parts] = [(span,) for span in old.values()]
    order, needs = [], list[Edit]()
    for item in new:
        if isinstance(item, ast.AST) and item in numbers:
            order.append(numbers[item])
            continue
        code = as_code(module, item)
        order.append(len(operands))
        operands.append(_as_item(code))
        needs += code.needs
    text = around[:1] + rearranged(skeleton, tuple(order), lone_comma) + around[1:]
    return [Edit(module.path, *inside, fill(text, operands)), *needs]


def _brackets(module: Module, start: int, end: int) -> list[str]:
    return [token for token in _BRACKET_OR_COMMENT.findall(module.text, start, end) if token in "()"]


def _next_bracket(module: Module, start: int, bracket: str) -> int:
    return next(token.start() for token in _BRACKET_OR_COMMENT.finditer(module.text, start) if token[0] == bracket)


def _next_opening(module: Module, start: int) -> int:
    return _next_bracket(module, start, "(")
