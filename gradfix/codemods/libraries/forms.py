"""Rewrites a call by a form: a lambda, as text, that takes the old arguments and says what to write instead.

In `lambda a, *rest: numpy.ptp(a, *rest)`, `*rest` stands for all other arguments, keywords too. Other names are
builtins or full names. The first parameter of a member's form is the receiver.
"""

import ast
from functools import cache

from gradfix.analysis.age import is_old, may_be_of_another_class
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, has_unpacking, parent_map
from gradfix.model import Edit, Fix, Safety
from gradfix.rewrite.code import Code, Operand, expression, replace, string
from gradfix.rewrite.lists import arguments_of
from gradfix.rewrite.renames import spelled


def rewritten(module: Module, form: str, node: ast.expr, receiver: ast.expr | None = None) -> list[Edit]:
    """The edits that replace a call or an attribute; none if its arguments do not fit the form."""
    call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
    bound = _bind(_parse(form).args, [*([receiver] if receiver else []), *arguments_of(call)])
    if bound is None or (has_unpacking(call) and not _parse(form).args.vararg):
        return []
    return replace(module, node, "{}", _filled(module, form, bound, node))


def for_receiver(module: Module, member: ast.expr, fix: Fix) -> Fix:
    """In code that may run today, a receiver that may also be something else makes the fix of its member unsafe."""
    if fix.safety is not Safety.SAFE or not isinstance(member, ast.Attribute) or qualified_name(module, member):
        return fix
    is_open = may_be_of_another_class(Site(module, member.value)) and not is_old(module)
    return Fix.unsafe(fix.edits) if is_open else fix


def around(module: Module, form: str, node: ast.expr) -> list[Edit]:
    """The edits that put any expression through a form of one parameter."""
    return replace(module, node, "{}", _filled(module, form, {_parse(form).args.args[0].arg: [node]}, node))


@cache
def _parse(form: str) -> ast.Lambda:
    function = ast.parse(form, mode="eval").body
    assert isinstance(function, ast.Lambda)
    return function


def _bind(parameters: ast.arguments, given: list[ast.expr | ast.keyword]) -> dict[str, list[Operand]] | None:
    names = [parameter.arg for parameter in parameters.args]
    keywords = [*names, *(parameter.arg for parameter in parameters.kwonlyargs)]
    bound: dict[str, list[Operand]] = {}
    rest: list[Operand] = []
    for position, item in enumerate(given):
        if isinstance(item, ast.keyword) and item.arg in keywords:
            bound[item.arg] = [item.value]
        elif isinstance(item, ast.keyword | ast.Starred) or rest or position >= len(names):
            rest.append(item)
        else:
            bound[names[position]] = [item]
    for name, default in zip(reversed(names), reversed(parameters.defaults), strict=False):
        bound.setdefault(name, [ast.unparse(default)])
    if len(bound) < len(keywords) or (rest and not parameters.vararg):
        return None
    return bound | ({parameters.vararg.arg: rest} if parameters.vararg else {})


def _filled(module: Module, form: str, bound: dict[str, list[Operand]], at: ast.AST) -> Code:
    body = _parse(form).body
    parents = parent_map(body)
    holes: list[tuple[ast.expr, list[Operand]]] = []
    for node in parents:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            holes.append((node, [string(module, node.value, at)]))
        elif isinstance(node, ast.Name) and node.id in bound:
            parent = parents[node]
            holes.append((parent if isinstance(parent, ast.Starred) else node, bound[node.id]))
        elif isinstance(node, ast.Name):
            whole: ast.expr = node
            while isinstance(parent := parents[whole], ast.Attribute) and parent is not whole:
                whole = parent
            holes.append((whole, [spelled(module, ast.unparse(whole), at)]))
    template, done = "", body.col_offset
    holes.sort(key=lambda hole: hole[0].col_offset)
    for node, operands in holes:
        before = form[done : node.col_offset]
        template += before + ", ".join(["{}"] * len(operands)) if operands else before.removesuffix(", ")
        done = node.end_col_offset or 0
    return expression(module, template + form[done:], *(operand for _, operands in holes for operand in operands))
