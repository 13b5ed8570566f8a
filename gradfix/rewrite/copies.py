"""Verbs that copy a tensor, or turn an in-place update into a plain one."""

import ast

from gradfix.analysis.graph import key_of, keys_match
from gradfix.analysis.memory import TWINNED, Update
from gradfix.analysis.syntax import (
    Comprehension,
    Module,
    binding_of,
    is_name,
    is_target,
    last_name,
    reaching,
    scope_of,
    unused_name,
    uses_of,
)
from gradfix.model import Edit
from gradfix.rewrite.code import Code, Operand, call_method, expression, rename, replace
from gradfix.rewrite.imports import spell
from gradfix.rewrite.precedence import OPERATOR_TEXT
from gradfix.rewrite.statements import assignment, insert_after, insert_before, replace_statement
from gradfix.rewrite.widening import may_widen


def out_of_place(module: Module, update: Update) -> list[Edit]:
    """`x += y` becomes `x = x + y`, and `x.add_(y)` becomes `x = x.add(y)`, cast back if the type could widen."""
    statement, name = update.statement, update.variable.id
    cast = f"{{}}.to({name}.dtype)" if may_widen(module, update) else "{}"
    if isinstance(statement, ast.AugAssign):
        result = expression(module, f"{name} {OPERATOR_TEXT[type(statement.op)]} {{}}", statement.value)
        return replace_statement(module, statement, assignment(module, name, cast, result))
    methods = [call.func for call in update.calls if last_name(call.func) in TWINNED]
    edits = [
        x for method in methods if isinstance(method, ast.Attribute) for x in rename(module, method, method.attr[:-1])
    ]
    if isinstance(statement, ast.Expr):
        return [*edits, *replace_statement(module, statement, assignment(module, name, cast, statement.value))]
    return edits if cast == "{}" else [*edits, *replace(module, update.calls[-1], cast, update.calls[-1])]


def clone_if_tensor(module: Module, value: Operand, at: ast.AST) -> Code:
    """`value.clone() if torch.is_tensor(value) else value`, for a value that is cheap to evaluate."""
    return expression(
        module, "{0}.clone() if {1}({2}) else {3}", value, spell(module, "torch.is_tensor", at), value, value
    )


def clone_each(module: Module, values: Operand, at: ast.AST) -> Code:
    """A tuple of the same values, with every tensor copied."""
    item = unused_name(module, "each", module.function_of(at))
    return expression(module, f"tuple({{}} for {item} in {{}})", clone_if_tensor(module, item, at), values)


def clone_pieces(module: Module, split: ast.Call) -> list[Edit]:
    """Copy each piece that a call such as `x.chunk(2)` gives."""
    piece, outer = unused_name(module, "piece", module.function_of(split)), module.parent(split)
    copies = f"{piece}.clone() for {piece} in {{}}"
    if isinstance(outer, ast.Call) and is_name(outer.func, "list"):
        return replace(module, outer, f"[{copies}]", split)
    return replace(module, split, f"[{copies}]" if isinstance(outer, ast.For) else f"tuple({copies})", split)


def _is_only_access(module: Module, element: ast.Subscript) -> bool:
    if not isinstance(element.value, ast.Name):
        return isinstance(element.value, ast.Call)
    uses = [module.parent(use) for binding in reaching(module, element.value) for use in uses_of(module, binding)]
    keys = [key_of(use.slice) if isinstance(use, ast.Subscript) else None for use in uses if use is not element]
    return not is_target(element) and not any(keys_match(key, key_of(element.slice)) for key in keys)


def clone_on_arrival(module: Module, node: ast.AST) -> list[Edit]:
    """Copy a tensor where it is made or unpacked, before any other name has it. No edits if that cannot be done."""
    if isinstance(node, ast.Call) or (isinstance(node, ast.Subscript) and _is_only_access(module, node)):
        return call_method(module, node, "clone")
    if not isinstance(node, ast.Name | ast.Attribute) or not isinstance(node.ctx, ast.Store):
        return []
    if isinstance(scope_of(module, node), Comprehension):
        binding = binding_of(module, node)
        uses = uses_of(module, binding) if binding else []
        return call_method(module, uses[0], "clone") if len(uses) == 1 else []
    statement, place = module.statement_of(node), ast.unparse(node)
    if isinstance(statement, ast.For) and module.contains(statement.target, node):
        return insert_before(module, statement.body[0], f"{place} = {place}.clone()")
    is_unpacked = isinstance(statement, ast.Assign) and len(statement.targets) == 1
    if isinstance(statement, ast.Assign) and is_unpacked and module.contains(statement.targets[0], node):
        return insert_after(module, statement, f"{place} = {place}.clone()")
    return []
