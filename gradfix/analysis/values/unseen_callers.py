"""Whether a tensor's rank is known only from the calls in sight, though there are others."""

import ast

from gradfix.analysis.graph import arguments_for, destinations, instance_uses, origins
from gradfix.analysis.names import class_of_method, references
from gradfix.analysis.syntax import FunctionNode, Site, last_name
from gradfix.analysis.values import tables
from gradfix.analysis.values.model import Kind
from gradfix.analysis.values.query import values_of

_SETS_RANK = frozenset({*tables.RESHAPING, "flatten", *(name for name, rank in tables.FIXED_RANK.items() if rank)})


def rank_rests_on_unseen_callers(tensor: Site) -> bool:
    seen = [tensor]
    for each in seen:
        for source in origins(each):
            if isinstance(source.node, ast.arg) and _is_open_parameter(source):
                return True
            seen += [found for found in _inputs(source) if found not in seen]
    return False


def _inputs(source: Site) -> list[Site]:
    """The tensors from which this one may take its rank."""
    module, node = source
    if isinstance(node, ast.arg):
        return list(arguments_for(source))
    parts = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Call):
        parts = [] if last_name(node.func) in _SETS_RANK else [getattr(node.func, "value", node.func), *node.args]
    return [
        Site(module, each)
        for each in parts
        if isinstance(each, ast.expr) and values_of(module, each).seen_as(Kind.TENSOR)
    ]


def _is_open_parameter(parameter: Site) -> bool:
    """Whether the calls in sight give it a rank, and its function or that function's object is handed to other code."""
    module = parameter.module
    function = module.parent(module.parent(parameter.node))
    if not isinstance(function, FunctionNode) or all(each.rank is None for each in values_of(*parameter).each):
        return False
    if cls := class_of_method(module, function):
        return any(not (where.call_of(use) or where.attribute_of(use)) for where, use in instance_uses(cls))
    uses = [place for each in references(Site(module, function)) for place in destinations(each)]
    return any(not where.call_of(use) and not isinstance(use, ast.alias) for where, use in uses)
