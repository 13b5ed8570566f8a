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
    called_name,
    may_follow,
    mentions_like,
    passed_values,
    same_code,
)

_STACKS = frozenset({"Sequential", "ModuleList", "OrderedDict", "__init__"})
_Listing = ast.Tuple | ast.List | ast.Dict | ast.BinOp | ast.keyword | ast.Starred | ast.ListComp | ast.GeneratorExp
_ADDERS = ("append", "extend", "add_module")


def members(module: Module, node: ast.AST) -> list[ast.AST]:
    """The layers that an expression lists, in order; the expression itself if it is no list."""
    match node:
        case ast.Tuple([ast.Constant(str()) | ast.JoinedStr() | ast.BinOp(op=ast.Mod()), layer]):
            return [layer]
        case ast.Tuple(items) | ast.List(items) | ast.Dict(_, items):
            return [part for item in items for part in members(module, item)]
        case ast.BinOp(left, ast.Add(), right):
            return [*members(module, left), *members(module, right)]
        case ast.Call() if called_name(node) in _STACKS:
            items = passed_values(node) or _additions(module, _collector(module, node))
            return [part for item in items for part in members(module, item)]
        case ast.Starred(ast.Name() as name):
            lists = [made for where, made in origins(Site(module, name)) if where is module]
            first = [part for value in lists if isinstance(value, ast.List) for part in members(module, value)]
            return first or [part for added in _additions(module, name) for part in members(module, added)]
        case ast.Starred(value) | ast.ListComp(value) | ast.GeneratorExp(value):
            return members(module, value)
    return [node]


def _outermost_list(module: Module, node: ast.AST) -> ast.AST:
    parent = module.parent(node)
    is_stack = called_name(parent) in _STACKS and not module.call_of(node)
    return _outermost_list(module, parent) if is_stack or isinstance(parent, _Listing) else node


def _collector(module: Module, node: ast.AST) -> ast.expr | None:
    """The variable or attribute in which a layer, or a list of layers, is gathered."""
    match module.parent(node):
        case ast.Call(ast.Attribute(owner, name)) if name in _ADDERS:
            return owner
        case ast.AugAssign(target):
            return target
    return next(iter(assignment_targets(module, node)), None)


def _additions(module: Module, collector: ast.expr | None) -> list[ast.expr]:
    """What the function adds to a list or container, in the order of the text."""
    found = []
    for mention in mentions_like(module, collector) if collector else ():
        if update := module.update_of(mention):
            found.append(update.value)
        elif call := module.method_call(mention, *_ADDERS):
            found += call.args[-1:]
    return sorted(found, key=module.span)


def stays_empty(stack: Site) -> bool:
    """Whether it is the bare `nn.Sequential()` that stands for a shortcut."""
    module, call = stack
    return isinstance(call, ast.Call) and not call.args and not _additions(module, _collector(module, call))


def uniform_lists(layer: Site) -> list[Site]:
    """The list that a layer is put in, if it is the only kind there, as in `[Block() for _ in range(n)]`."""
    module, node = layer
    whole = _outermost_list(module, node)
    collector = _collector(module, whole)
    added = _additions(module, collector)
    if whole in added:
        listed = [item for part in added for item in members(module, part)]
        return [Site(module, collector)] if collector and listed == [node] else []
    is_only = whole is not node and members(module, whole) == [node]
    return [Site(module, whole)] if is_only and not added else []


def following(layer: Site) -> tuple[list[Site], list[Site]]:
    """For a place that lists a layer: the layers that may come next, and the containers that it may end."""
    module, node = layer
    whole = _outermost_list(module, node)
    listed = members(module, whole)
    if node not in listed:
        return [], []
    if node is not listed[-1]:
        return [Site(module, listed[[part is node for part in listed].index(True) + 1])], []
    collector, statement = _collector(module, whole), module.statement_of(whole)
    later = [part for part in _additions(module, collector) if may_follow(module, whole, part)]
    later.sort(key=lambda each: module.span(each) <= module.span(whole))
    nexts = []
    for added in later:
        nexts += [Site(module, part) for part in members(module, added)[:1]]
        if always_precedes(module, statement, added) and module.statement_of(added) in module.block_of(statement):
            return nexts, []
    if collector:
        nexts += _after_spread(module, collector)
    if isinstance(whole, ast.Call) and whole is not node:
        return nexts, [Site(module, whole)]
    return nexts, _stacks_of(module, collector) if collector else []


def _after_spread(module: Module, collector: ast.expr) -> list[Site]:
    """The `layer` in `Sequential(*collector, layer)`."""
    pairs = [pair for call in module.calls("Sequential") for pair in pairwise(call.args)]
    after = [later for spread, later in pairs if isinstance(spread, ast.Starred) and same_code(spread.value, collector)]
    return [Site(module, part) for later in after for part in members(module, later)[:1]]


def _stacks_of(module: Module, collector: ast.expr) -> list[Site]:
    stacks = [call for call in module.calls("Sequential") if body_of(module, call) is body_of(module, collector)]
    return [
        Site(module, call)
        for call in stacks
        if any(same_code(target, collector) for target in assignment_targets(module, call))
        or any(same_code(given.value, collector) for given in call.args[-1:] if isinstance(given, ast.Starred))
    ]
