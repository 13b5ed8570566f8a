"""Follows a value forward, through variables, containers, calls and chosen operations, to where it is used."""

import ast
from collections.abc import Callable

from gradfix.analysis.graph import callees, destinations, reads_of
from gradfix.analysis.names import parameter_uses
from gradfix.analysis.syntax import Module, Site, assignment_targets, last_name
from gradfix.analysis.torch_ops.operations import Operation, operation_on
from gradfix.analysis.torch_ops.table import words

# Given a use of the value, the expression that carries it further, if there is one.
Carrier = Callable[[Module, ast.AST], ast.AST | None]

_MOST_PLACES = 60
_REARRANGEMENTS = words("""
    view view_as reshape expand expand_as repeat squeeze unsqueeze flatten t transpose permute contiguous clone detach
    cpu cuda Variable
""")


def consumers(site: Site, carry: Carrier) -> list[Site]:
    """The places where the value is used for something other than being moved, reshaped or carried on."""
    seen, found = [site], list[Site]()
    for each in seen:
        for use in destinations(each, True):
            carried = rearranged(*use) or carry(*use)
            later = [Site(use.module, carried)] if carried else _handed_on(use)
            found += [] if later else [use]
            seen += [place for place in later if place not in seen and len(seen) < _MOST_PLACES]
    return found


def rearranged(module: Module, node: ast.AST) -> ast.AST | None:
    """The expression that holds the same elements as `node`, or some of them."""
    parent = module.parent(node)
    if isinstance(parent, ast.Subscript) and parent.value is node and isinstance(parent.ctx, ast.Load):
        return parent
    if module.attribute_of(node) in ("data", "T"):
        return parent
    operation = operation_on(module, node)
    if operation and (operation.name in _REARRANGEMENTS or _changes_device(module, operation)):
        return operation.call
    if isinstance(parent, ast.List | ast.Tuple) and (joined := operation_on(module, parent)):
        return joined.call if joined.name in ("cat", "stack") else None
    return operation.call if operation and operation.name in ("cat", "stack") else None


def _changes_device(module: Module, operation: Operation) -> bool:
    target = operation.argument(0, "device")
    return operation.name == "to" and target is not None and "device" in module.source(target).lower()


def _handed_on(use: Site) -> list[Site]:
    module, node = use
    parent = module.parent(node)
    if isinstance(parent, ast.Tuple) and isinstance(node, ast.expr):
        whole = Site(module, parent)
        return _unpacked(whole, parent.elts.index(node), len(parent.elts)) or _as_stored_index(whole)
    if target := _loop_target(module, node):
        return reads_of(Site(module, target)) or []
    call = module.parent(parent) if isinstance(parent, ast.keyword) else parent
    if not isinstance(call, ast.Call) or call.func is node or not isinstance(node, ast.expr):
        return []
    if isinstance(call.func, ast.Attribute) and last_name(call.func) == "append":
        return _reads_of_list(module, call.func.value)
    return [
        Site(each.function.module, read)
        for each in callees(module, call)
        for read in parameter_uses(each.function.module, each.parameter_for(node))
    ]


def _loop_target(module: Module, node: ast.AST) -> ast.expr | None:
    """The variable that takes each element of `node`, also through `zip` and `enumerate`."""
    parent = module.parent(node)
    if isinstance(parent, ast.For | ast.comprehension):
        return parent.target if parent.iter is node else None
    if not isinstance(parent, ast.Call) or not isinstance(parent.func, ast.Name) or node not in parent.args:
        return None
    target = _loop_target(module, parent) if parent.func.id in ("zip", "enumerate") else None
    position = parent.args.index(node) + (parent.func.id == "enumerate")
    return target.elts[position] if isinstance(target, ast.Tuple) and position < len(target.elts) else None


def _as_stored_index(whole: Site) -> list[Site]:
    """The subscripts' indices that are a tuple which was first put in a variable or returned."""
    return [each for each in destinations(whole, True) if each != whole and index_holder(*each)]


def _unpacked(whole: Site, position: int, length: int) -> list[Site]:
    """The reads of the variable that one element of a returned tuple is unpacked into."""
    places = destinations(whole, True) if isinstance(whole.module.parent(whole.node), ast.Return) else ()
    targets = [(module, each) for module, node in places for each in assignment_targets(module, node)]
    return [
        read
        for module, target in targets
        if isinstance(target, ast.Tuple) and len(target.elts) == length
        for read in reads_of(Site(module, target.elts[position])) or ()
    ]


def _reads_of_list(module: Module, owner: ast.expr) -> list[Site]:
    if isinstance(owner, ast.Name):
        scope = module.function_of(owner)
        reads = [Site(module, each) for each in module.names(owner.id) if module.function_of(each) is scope]
    else:
        reads = reads_of(Site(module, owner)) or []
    return [
        each
        for each in reads
        if isinstance(getattr(each.node, "ctx", None), ast.Load) and each.module.attribute_of(each.node) != "append"
    ]


def in_arithmetic(module: Module, node: ast.AST, *operators: type[ast.operator]) -> ast.AST | None:
    """The operation, among these, that has `node` as an operand."""
    parent = module.parent(node)
    return parent if isinstance(parent, ast.BinOp) and isinstance(parent.op, operators) else None


def after_update(module: Module, statement: ast.AugAssign) -> list[Site]:
    """The places that read what `x += ...` leaves."""
    return reads_of(Site(module, statement.target)) or []


def index_holder(module: Module, node: ast.AST) -> ast.Subscript | None:
    """The subscript in which `node` is an index."""
    index = module.parent(node) if isinstance(module.parent(node), ast.Tuple) else node
    parent = module.parent(index)
    return parent if isinstance(parent, ast.Subscript) and parent.slice is index else None
