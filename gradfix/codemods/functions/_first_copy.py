"""Where a variable must be rebound to a copy, so that every later edit lands on the copy and is still seen."""

import ast
from itertools import islice

from gradfix.analysis.memory import Alias, Mutation, aliases, is_kept
from gradfix.analysis.syntax import FunctionNode, Loop, Module, body_of, is_target, may_follow


def copy_point(variable: Alias, edits: list[Mutation]) -> ast.stmt:
    """The last statement, outside any loop or `with`, before each edit and each alias that outlives one."""
    module = variable.module
    # The read of the variable that each alias comes from.
    reads: dict[Alias, ast.AST] = {}
    for alias, before in islice(aliases(variable).items(), 1, None):
        reads[alias] = reads.get(before or variable, alias.node)
    uses = [reads[edit.alias] for edit in edits]
    for alias, read in reads.items():
        is_held = is_target(alias.node) or is_kept(alias)
        if is_held and any(may_follow(module, alias.node, edit.node) for edit in reversed(edits)):
            uses.append(read)
    chains = [_statements_around(module, use, variable.node) for use in dict.fromkeys(uses)]
    for depth in range(min(map(len, chains))):
        level = [chain[depth] for chain in chains]
        first = min(level, key=module.span)
        if any(module.block_of(statement) is not module.block_of(first) for statement in level):
            return chains[0][depth - 1]
        if len(set(level)) > 1 or isinstance(first, Loop | FunctionNode | ast.With):
            break
    return first


def _statements_around(module: Module, node: ast.AST, variable: ast.AST) -> list[ast.stmt]:
    """The statements that hold `node`, outermost first, without those that also hold the variable's assignment."""
    around = [above for above in module.ancestors(node) if isinstance(above, ast.stmt)]
    body = body_of(module, variable)
    return [outer for outer in around[::-1] if module.contains(body, outer) and not module.contains(outer, variable)]
