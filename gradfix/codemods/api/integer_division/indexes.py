"""The places where a tensor serves as an index, and so must hold whole numbers."""

import ast

from gradfix.analysis.graph import callees, classes_of, origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    is_name,
    last_name,
    walk,
)
from gradfix.analysis.torch_ops import (
    in_arithmetic,
    index_holder,
    operation_on,
    operation_taking,
    words,
)
from gradfix.analysis.values import (
    Kind,
    values_of,
)

_KEEPS_INDICES = words("clamp clamp_ clamp_min clamp_max add sub mul abs fmod remainder item tolist numpy")
_INDEX_POSITIONS = {
    **dict.fromkeys(("index_select", "gather", "scatter", "scatter_add", "index_add", "index_fill", "index_copy"), 1),
    "narrow": 1,
    **dict.fromkeys(("take", "nll_loss"), 0),
}


def in_index_arithmetic(module: Module, node: ast.AST) -> ast.AST | None:
    operation = operation_on(module, node)
    if operation and operation.name in _KEEPS_INDICES:
        return operation.call
    return in_arithmetic(module, node, ast.Add, ast.Sub, ast.Mult, ast.Mod, ast.Div)


def may_be_a_key(module: Module, node: ast.AST) -> bool:
    """A dictionary or a data frame takes floats."""
    holder = module.parent(node)
    if not isinstance(holder, ast.Subscript) or holder.slice is not node:
        return False
    return not values_of(module, holder.value).seen_as(Kind.TENSOR, Kind.ARRAY, Kind.SEQUENCE)


def is_index(module: Module, node: ast.AST, is_whole: bool) -> bool:
    if holder := index_holder(module, node):
        indexed = values_of(module, holder.value)
        return not indexed.seen_as(Kind.MAPPING) and (is_whole or indexed.certainly(Kind.TENSOR))
    if isinstance(module.parent(node), ast.Slice):
        sliced = module.enclosing(node, ast.Subscript)
        return (
            is_whole
            and sliced is not None
            and last_name(sliced.value) != "loc"
            and not classes_of(Site(module, sliced.value))
        )
    return is_index_argument(module, node) or (is_whole and _needs_whole_number(module, node))


def _needs_whole_number(module: Module, node: ast.AST) -> bool:
    """A class for a loss, or a bound or size. These take floats in other roles, so the dividend must be known."""
    call = module.parent(node)
    if not isinstance(call, ast.Call) or node not in call.args:
        return False
    if is_name(call.func, "range"):
        return True
    if last_name(call.func) in ("view", "reshape"):
        operation = operation_taking(module, node)
        return operation is not None and not operation.is_function and not callees(module, call)
    is_loss = last_name(call.func) == "cross_entropy" or _is_layer(module, call.func, "CrossEntropyLoss", "NLLLoss")
    # Probabilities, which `cross_entropy` also takes, have a dimension for the classes.
    return is_loss and call.args[1:2] == [node] and values_of(module, node).rank == 1


def is_index_argument(module: Module, node: ast.AST) -> bool:
    if operation := operation_taking(module, node):
        position = _INDEX_POSITIONS.get(operation.name.removesuffix("_"))
        if position is not None:
            return operation.argument(position, "index") is node and not callees(module, operation.call)
        if operation.is_function and operation.name in ("embedding", "one_hot", "bincount"):
            return operation.operand is node
    call = module.parent(node)
    if not isinstance(call, ast.Call) or call.args[:1] != [node] or qualified_name(module, call.func):
        return False
    return module.project.ever_mentions("Embedding") and _is_layer(module, call.func, "Embedding")


def _is_layer(module: Module, layer: ast.expr, *names: str) -> bool:
    made = [value.origin for value in values_of(module, layer).only(Kind.MODULE).each if isinstance(value.origin, Site)]
    makers = [node.func for _, node in (*made, *origins(Site(module, layer))) if isinstance(node, ast.Call)]
    return any(last_name(part) in names for maker in makers for part in walk(maker))
