"""Drops assignments that would only give a value its own name again, or a second one."""

import ast
from collections.abc import Mapping

from gradfix.analysis.syntax import (
    Module,
    assignment_targets,
    binding_of,
    reaching,
    same_code,
    scope_of,
    uses_of,
    visible_bindings,
)
from gradfix.model import Edit
from gradfix.rewrite.code import rename
from gradfix.rewrite.lists import set_elements
from gradfix.rewrite.pruning import prune_statements
from gradfix.rewrite.statements import assignment, replace_statement


def dropped_assignments(module: Module, values: Mapping[ast.Call, ast.expr]) -> dict[ast.AST, list[Edit]]:
    """For calls that are to be replaced by these values: the edits of each whose assignment can go instead."""
    renames: dict[ast.AST, list[Edit]] = {}
    for call, value in values.items():
        statement, targets = module.statement_of(call), assignment_targets(module, call)
        if not (isinstance(statement, ast.Assign) and len(statement.targets) == len(targets) == 1):
            continue
        if call not in _items(statement.value):
            continue
        if same_code(targets[0], value) and isinstance(value, ast.Name | ast.Attribute):
            renames[call] = []
        elif isinstance(value, ast.Name) and (uses := _uses_of_alias(module, targets[0], value)):
            renames[call] = [edit for use in uses for edit in rename(module, use, value.id)]
    statements = {call: module.statement_of(call) for call in renames}
    whole = {found for found in statements.values() if all(item in renames for item in _items(_value_of(found)))}
    edits: dict[ast.AST, list[Edit]] = {}
    for dropped, statement in statements.items():
        # Statements that only rebind go together, since they may be all that their block holds.
        together = [other for other in module.block_of(statement) if other in whole] if statement in whole else []
        calls = [other for other, holder in statements.items() if holder is statement or holder in together]
        removal = prune_statements(module, together) if together else _without_pairs(module, statement, calls)
        edits[dropped] = [*removal, *(edit for other in calls for edit in renames[other])]
    return edits


def _value_of(statement: ast.stmt) -> ast.expr:
    assert isinstance(statement, ast.Assign)
    return statement.value


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List) else [node]


def _uses_of_alias(module: Module, alias: ast.expr, original: ast.Name) -> list[ast.Name]:
    """The uses of `alias = original`, if each can say `original` instead."""
    binding, scope = binding_of(module, alias), scope_of(module, alias)
    if not isinstance(alias, ast.Name) or not binding or binding.scope is not scope or isinstance(scope, ast.ClassDef):
        return []
    if scope is module.tree and (module.path.suffix != ".py" or len(module.project.mentioning(alias.id)) > 1):
        return []
    statement, uses = module.statement_of(alias), uses_of(module, binding)
    block = module.block_of(statement)
    holders = [later for later in block if any(module.contains(later, use) for use in uses)]
    span = block[block.index(statement) : block.index(holders[-1]) + 1] if holders else []
    for use in uses:
        is_later = scope_of(module, use) is scope and any(module.contains(later, use) for later in span[1:])
        if not is_later or not isinstance(use.ctx, ast.Load) or reaching(module, use) != [binding]:
            return []
    for other in visible_bindings(module, original.id, original):
        is_foreign = scope_of(module, other.node) is not other.scope and not isinstance(other.node, ast.arg)
        if is_foreign or any(module.contains(within, other.node) for within in span):
            return []
    deleted = [name for name in module.names(alias.id, original.id) if isinstance(name.ctx, ast.Del)]
    return [] if any(module.contains(scope, name) for name in deleted) else uses


def _without_pairs(module: Module, statement: ast.stmt, dropped: list[ast.AST]) -> list[Edit]:
    """`x, y = x, f(y)` becomes `y = f(y)`."""
    assert isinstance(statement, ast.Assign)
    targets, values = statement.targets[0], statement.value
    assert isinstance(targets, ast.Tuple | ast.List) and isinstance(values, ast.Tuple | ast.List)
    kept = [pair for pair in zip(targets.elts, values.elts, strict=True) if pair[1] not in dropped]
    left, right = zip(*kept, strict=True)
    if len(kept) == 1:
        return replace_statement(module, statement, assignment(module, left[0], "{}", right[0]))
    return set_elements(module, targets, left) + set_elements(module, values, right)
