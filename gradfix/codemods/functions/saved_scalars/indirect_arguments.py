"""Arguments that reach a parameter through `*` or `functools.partial`."""

import ast
from collections.abc import Iterator
from itertools import takewhile

from gradfix.analysis.graph import destinations, invocations, origins
from gradfix.analysis.names import apply_references, class_of_method, function_of_method, qualified_name, references
from gradfix.analysis.syntax import FunctionNode, Module, Site, calls_at, keyword, positional_parameters


def indirect_arguments(parameter: Site) -> list[Site]:
    """What is seen to be passed in these ways. There may be more."""
    module, node = parameter
    function = module.parent(module.parent(node))
    if not isinstance(node, ast.arg) or not isinstance(function, FunctionNode):
        return []
    parameters, site = positional_parameters(function), Site(module, function)
    if node not in parameters:
        return []
    starred = [caller for caller in invocations(site) if ast.Starred in map(type, caller.call.args)]
    lists = [(caller.implicit, values) for caller in starred for values in _spread(caller.module, caller.call.args)]
    named = []
    for where, partial, implicit in _partials(site):
        calls = calls_at(destinations(Site(where, partial)))
        later = [values for caller, call in calls for values in _spread(caller, call.args)] or [[]]
        lists += [(implicit, first + rest) for first in _spread(where, partial.args[1:]) for rest in later]
        named += [Site(at, word.value) for at, call in ((where, partial), *calls) if (word := keyword(call, node.arg))]
    position = parameters.index(node)
    return named + [values[position - implicit] for implicit, values in lists if 0 <= position - implicit < len(values)]


def _partials(function: Site) -> Iterator[tuple[Module, ast.Call, int]]:
    """Each `partial(function, ...)` or `partial(F.apply, ...)`, with the number of parameters that are not passed."""
    owner = function_of_method(function)
    forward = owner.forward if owner else None
    if owner and forward and forward.site == function:
        values, implicit = apply_references(owner.cls), forward.implicit
    else:
        values, implicit = [] if class_of_method(*function) else list(references(function)), 0
    for module, node in (place for value in values for place in destinations(value)):
        call = module.call_taking(node)
        if call and call.args[:1] == [node] and qualified_name(module, call.func) == "functools.partial":
            yield module, call, implicit


def _spread(module: Module, arguments: list[ast.expr]) -> list[list[Site]]:
    """The ways to write these arguments out, as far as the end of the first `*`."""
    first: list[Site] = []
    for given in arguments:
        if isinstance(given, ast.Starred):
            lists = [items for source in origins(Site(module, given.value)) for items in _items(source)]
            return [first + items for items in lists or [[]]]
        first.append(Site(module, given))
    return [first]


def _items(sequence: Site) -> list[list[Site]]:
    module, node = sequence
    function = module.parent(module.parent(node))
    if isinstance(node, ast.Tuple | ast.List):
        return [_until_star(module, node.elts)]
    if isinstance(function, FunctionNode) and node is function.args.vararg:
        own = len(positional_parameters(function))
        calls = invocations(Site(module, function))
        return [_until_star(call.module, call.call.args)[max(own - call.implicit, 0) :] for call in calls]
    return []


def _until_star(module: Module, items: list[ast.expr]) -> list[Site]:
    return [Site(module, part) for part in takewhile(lambda item: not isinstance(item, ast.Starred), items)]
