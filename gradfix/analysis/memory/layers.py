"""The order of the layers in an `nn.Sequential`, however it is put together."""

import ast
from itertools import pairwise

from gradfix.analysis.graph import origins
from gradfix.analysis.syntax import (
    Module,
    Site,
    always_precedes,
    assignment_targets,
    body_of,
    last_name,
    may_follow,
    same_code,
)

_STACKS = frozenset({"Sequential", "ModuleList", "OrderedDict", "__init__"})
_Listing = ast.Tuple | ast.List | ast.Dict | ast.BinOp | ast.keyword | ast.Starred | ast.ListComp | ast.GeneratorExp
_ADDERS = ("append", "extend", "add_module")


def members(module: Module, node: ast.expr) -> list[ast.expr]:
    """The layers that an expression lists, in order; the expression itself if it is no list."""
    match node:
        case ast.Tuple([ast.Constant(str()) | ast.JoinedStr() | ast.BinOp(op=ast.Mod()), layer]):
            return [layer]
        case ast.Tuple(items) | ast.List(items) | ast.Dict(_, items):
            return [part for item in items for part in members(module, item)]
        case ast.BinOp(left, ast.Add(), right):
            return [*members(module, left), *members(module, right)]
        case ast.Call(func, items) if last_name(func) in _STACKS:
            items = [*items, *(named.value for named in node.keywords)]
            if not items and (collector := _collector(module, node)):
                items = _additions(module, collector)
            return [part for item in items for part in members(module, item)]
        case ast.Starred(ast.Name() as name):
            lists = [made for where, made in origins(Site(module, name)) if where is module]
            first = [part for value in lists if isinstance(value, ast.List) for part in members(module, value)]
            return first or [part for added in _additions(module, name) for part in members(module, added)]
        case ast.Starred(value) | ast.ListComp(value) | ast.GeneratorExp(value):
            return members(module, value)
    return [node]


def _outermost_list(module: Module, node: ast.AST) -> ast.AST:
    while True:
        parent = module.parent(node)
        is_stack = isinstance(parent, ast.Call) and last_name(parent.func) in _STACKS and parent.func is not node
        if not (is_stack or isinstance(parent, _Listing)):
            return node
        node = parent


def _collector(module: Module, node: ast.AST) -> ast.expr | None:
    """The variable or attribute in which a layer, or a list of layers, is gathered."""
    match module.parent(node):
        case ast.Call(ast.Attribute(owner, name)) if name in _ADDERS:
            return owner
        case ast.AugAssign(target):
            return target
    return next(iter(assignment_targets(module, node)), None)


def _additions(module: Module, collector: ast.expr) -> list[ast.expr]:
    """What the function adds to a list or container, in the order of the text."""
    found = []
    for mention in module.mentions(last_name(collector) or ""):
        parent = module.parent(mention)
        if body_of(module, mention) is not body_of(module, collector) or not same_code(mention, collector):
            continue
        if isinstance(parent, ast.AugAssign) and parent.target is mention:
            found.append(parent.value)
        elif module.attribute_of(mention) in _ADDERS and (call := module.call_of(parent)):
            found += call.args[-1:]
    return sorted(found, key=module.span)


def stays_empty(stack: Site) -> bool:
    """Whether it is the bare `nn.Sequential()` that stands for a shortcut."""
    module, call = stack
    collector = _collector(module, call)
    return isinstance(call, ast.Call) and not call.args and not (collector and _additions(module, collector))


def uniform_lists(layer: Site) -> list[Site]:
    """The list that a layer is put in, if it is the only kind there, as in `[Block() for _ in range(n)]`."""
    module, node = layer
    whole = _outermost_list(module, node)
    collector = _collector(module, whole)
    added = _additions(module, collector) if collector else []
    if whole in added:
        listed = [item for part in added for item in members(module, part)]
        return [Site(module, collector)] if collector and listed == [node] else []
    is_only = whole is not node and isinstance(whole, ast.expr) and members(module, whole) == [node]
    return [Site(module, whole)] if is_only and not added else []


def following(layer: Site) -> tuple[list[Site], list[Site]]:
    """For a place that lists a layer: the layers that may come next, and the containers that it may end."""
    module, node = layer
    whole = _outermost_list(module, node)
    listed = members(module, whole) if isinstance(whole, ast.expr) else []
    if node not in listed:
        return [], []
    if node is not listed[-1]:
        return [Site(module, listed[[part is node for part in listed].index(True) + 1])], []
    collector = _collector(module, whole)
    later = [part for part in (_additions(module, collector) if collector else ()) if may_follow(module, whole, part)]
    later.sort(key=lambda each: module.span(each) <= module.span(whole))
    nexts = []
    for added in later:
        nexts += [Site(module, part) for part in members(module, added)[:1]]
        if always_precedes(module, module.statement_of(whole), added) and _is_beside(module, whole, added):
            return nexts, []
    return [*nexts, *_after_spread(module, collector)], _containers(module, whole, collector, node)


def _after_spread(module: Module, collector: ast.expr | None) -> list[Site]:
    """The `layer` in `Sequential(*collector, layer)`."""
    pairs = [pair for call in module.calls("Sequential") for pair in pairwise(call.args)] if collector else []
    return [
        Site(module, part)
        for spread, later in pairs
        if collector and isinstance(spread, ast.Starred) and same_code(spread.value, collector)
        for part in members(module, later)[:1]
    ]


def _is_beside(module: Module, first: ast.AST, second: ast.AST) -> bool:
    return module.statement_of(second) in module.block_of(module.statement_of(first))


def _containers(module: Module, whole: ast.AST, collector: ast.expr | None, layer: ast.AST) -> list[Site]:
    if isinstance(whole, ast.Call) and whole is not layer:
        return [Site(module, whole)]
    if not collector:
        return []
    stacks = [call for call in module.calls("Sequential") if body_of(module, call) is body_of(module, collector)]
    return [
        Site(module, call)
        for call in stacks
        if any(same_code(target, collector) for target in assignment_targets(module, call))
        or any(same_code(given.value, collector) for given in call.args[-1:] if isinstance(given, ast.Starred))
    ]
