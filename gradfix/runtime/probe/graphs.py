"""Walks autograd graphs."""

from . import MYPY
from .patching import or_none
from .tensors import tensors_in

if MYPY:
    from .hints import Any, Iterator


def graph_nodes(tensors):
    # type: (list[Any]) -> Iterator[Any]
    """Every autograd node behind the tensors, once, depth first."""
    seen = set()
    waiting = [tensor.grad_fn for tensor in reversed(tensors)]
    while waiting:
        node = waiting.pop()
        if node is not None and node not in seen:
            seen.add(node)
            yield node
            waiting.extend(edge[0] for edge in reversed(node.next_functions))


def leaf_of(node):
    # type: (Any) -> Any
    return node.variable if type(node).__name__ == "AccumulateGrad" else None


@or_none
def leaves_behind(tensor):
    # type: (Any) -> list[Any]
    if tensor.grad_fn is None:
        return [tensor]
    return tensors_in([leaf_of(node) for node in graph_nodes([tensor])])


def call_of(node):
    # type: (Any) -> Any
    return getattr(node, "_gradfix_call", None)
