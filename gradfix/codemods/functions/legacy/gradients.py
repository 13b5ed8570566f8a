"""Keeps what `backward` returns in line with the arguments that `apply` gains."""

import ast

from gradfix.analysis.functions import LIST, NONE, SINGLE, UNKNOWN, is_tuple_length, result_lengths
from gradfix.analysis.names import Method
from gradfix.analysis.syntax import Module, Site, default_of, falls_through, is_none
from gradfix.codemods.functions.legacy.common import Unfit
from gradfix.model import Edit
from gradfix.rewrite.code import Operand, replace
from gradfix.rewrite.lists import set_elements
from gradfix.rewrite.statements import insert_after, replace_statement


def pad_gradients(forward: Method, backward: Method, extra: int, lead: bool) -> list[Edit]:
    """Return None for each of `extra` new arguments, before or after the old inputs."""
    module, nones = backward.module, ["None"] * extra
    required = sum(not default_of(forward.node, parameter) for parameter in forward.parameters)
    nothing = f"return {', '.join(['None', *nones])}"
    edits = []
    for statement in backward.returns:
        if statement.value and not is_none(statement.value):
            edits += _pad(module, statement.value, required, nones, lead)
        elif required <= 1:
            edits += replace_statement(module, statement, nothing)
    if required <= 1 and backward.returns and falls_through(backward.node.body):
        edits += insert_after(module, backward.node.body[-1], nothing)
    return edits


def _pad(module: Module, value: ast.expr, required: int, nones: list[str], lead: bool) -> list[Edit]:
    lengths = result_lengths(Site(module, value))
    # Too few gradients raised before. A None more could hide that, so GF111 gets to see it as it is.
    if lengths and all(0 <= (1 if size in (SINGLE, NONE) else size) < required for size in lengths):
        return []
    if isinstance(value, ast.Tuple):
        elements: list[Operand] = [*nones, *value.elts] if lead else [*value.elts, *nones]
        return set_elements(module, value, elements)
    if isinstance(value, ast.IfExp) and any(map(is_tuple_length, lengths)):
        return [edit for arm in (value.body, value.orelse) for edit in _pad(module, arm, required, nones, lead)]
    if lengths and lengths <= {SINGLE, NONE}:
        return replace(module, value, ", ".join([*nones, "{}"] if lead else ["{}", *nones]), value)
    if lengths and all(is_tuple_length(size) or size == LIST or (size == UNKNOWN and required > 1) for size in lengths):
        return replace(module, value, "({})".format(", ".join([*nones, "*{}"] if lead else ["*{}", *nones])), value)
    raise Unfit("the source does not show whether `backward` returns a tuple")
