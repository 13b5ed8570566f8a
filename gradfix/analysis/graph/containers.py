"""How a value moves into and out of tuples, lists and dictionaries."""

import ast
import sys

from gradfix.analysis.syntax import Module, called_name, integer, is_name, is_target

# Where a value sits in nested containers, outermost first. None stands for any place, and a range for some.
Key = int | str | range | None
Slots = tuple[Key, ...]

ADDING_METHODS = frozenset({"append", "appendleft", "insert", "add", "extend"})
_SAME_ORDER = frozenset({"list", "tuple", "iter"})
_OTHER_ORDER = frozenset({"reversed", "sorted", "filter"})


def key_of(index: ast.AST | None) -> Key:
    if isinstance(index, ast.Constant) and isinstance(index.value, str):
        return index.value
    number = integer(index)
    return number if number is not None and number >= 0 else None


def keys_match(first: Key, second: Key) -> bool:
    if first is None or second is None or first == second:
        return True
    some, other = (first, second) if type(first) is range else (second, first)
    return type(some) is range and (type(other) is range or (type(other) is int and other in some))


def behind(display: ast.AST) -> Key:
    """The places after the items that a list or tuple is written with, up to its first `*`."""
    starred = [isinstance(item, ast.Starred) for item in getattr(display, "elts", ())]
    return range(count, sys.maxsize) if (count := [*starred, True].index(True)) else None


def position_in(items: list[ast.expr], item: ast.AST) -> int | None:
    """The item's index, unless a `*` before it hides that."""
    index = next(index for index, part in enumerate(items) if part is item)
    return None if any(isinstance(part, ast.Starred) for part in items[:index]) else index


def shuffled(slots: Slots) -> Slots:
    return (None, *slots[1:])


def through_container(module: Module, node: ast.AST, slots: Slots) -> tuple[ast.AST, Slots] | None:
    """The expression around `node` that packs, repacks or unpacks its value, and where the value then is."""
    parent = module.parent(node)
    match parent:
        case ast.Tuple() | ast.List():
            return parent, (position_in(parent.elts, node), *slots)
        case ast.Dict() if node in parent.values:
            key = next(key for key, value in zip(parent.keys, parent.values, strict=True) if value is node)
            return parent, (key_of(key), *slots)
        case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
            return parent, (None, *slots)
        case ast.keyword(str() as name) if is_name(getattr(table := module.parent(parent), "func", None), "dict"):
            return table, (name, *slots)
        case ast.Call(ast.Name("zip")):
            return parent, (None, position_in(parent.args, node), *slots[1:])
        case ast.Call(ast.Name("enumerate")):
            return parent, (None, 1, *slots[1:])
    return _out_of_container(module, node, slots) if slots else None


def _out_of_container(module: Module, node: ast.AST, slots: Slots) -> tuple[ast.AST, Slots] | None:
    parent = module.parent(node)
    match parent:
        case ast.Subscript(value, ast.Slice(), ast.Load()) if value is node:
            return parent, shuffled(slots)
        case ast.Subscript(value, index) if value is node and keys_match(key_of(index), slots[0]):
            is_read = isinstance(parent.ctx, ast.Load) or isinstance(module.parent(parent), ast.AugAssign)
            return (parent, slots[1:]) if is_read else None
        case ast.Starred() if isinstance(module.parent(parent), ast.Tuple | ast.List):
            return module.parent(parent), (behind(module.parent(parent)), *slots[1:])
        case ast.BinOp(left, ast.Add()):
            return parent, slots if left is node else (behind(left), *slots[1:])
        case ast.Call(ast.Name(name)) if name in _SAME_ORDER | _OTHER_ORDER:
            return parent, slots if name in _SAME_ORDER else shuffled(slots)
        case ast.Call(func) if is_name(func, "next"):
            return parent, slots[1:]
        case ast.Attribute(_, "pop" | "get" | "values" | "items" as name) if call := module.call_of(parent):
            return call, {"values": shuffled(slots), "items": (None, 1, *slots[1:])}.get(name, slots[1:])
    return None


def unpacked(target: ast.expr, slots: Slots) -> list[tuple[ast.expr, Slots]]:
    """The parts of an assignment's target that receive the value, and where it is in each."""
    if not isinstance(target, ast.Tuple | ast.List):
        return [(target, slots)]
    key, inner = (slots[0], slots[1:]) if slots else (None, ())
    found = []
    for item in target.elts:
        position = position_in(target.elts, item)
        if isinstance(item, ast.Starred):
            if not isinstance(key, int) or key >= (position or 0):
                found += unpacked(item.value, (None, *inner))
        elif keys_match(key, position):
            found += unpacked(item, inner)
    return found


def packed_from(module: Module, node: ast.AST, slots: Slots) -> list[tuple[ast.AST, Slots]] | None:
    """One step back: the expressions that hold the value before `node` packs or unpacks it. None if it does neither."""
    if is_target(node):
        match parent := module.parent(node):
            case ast.Assign(value=value) | ast.NamedExpr(value=value) | ast.AnnAssign(value=ast.expr() as value):
                return [(value, slots)]
            case ast.Tuple(items) | ast.List(items):
                is_rest = isinstance(node, ast.Starred)
                return [(parent, shuffled(slots) if is_rest else (position_in(items, node), *slots))]
            case ast.Starred():
                return [(parent, slots)]
            case ast.For(iter=iterated) | ast.comprehension(iter=iterated):
                return [(iterated, (None, *slots))]
        return None
    match node:
        case ast.Subscript(value, ast.Slice()) if slots:
            return [(value, shuffled(slots))]
        case ast.Subscript(value, index) if not isinstance(index, ast.Slice | ast.Tuple):
            return [(value, (key_of(index), *slots))]
        case ast.Tuple(items) | ast.List(items) if slots:
            return [
                (item.value, shuffled(slots)) if isinstance(item, ast.Starred) else (item, slots[1:])
                for item in items
                if isinstance(item, ast.Starred) or keys_match(position_in(items, item), slots[0])
            ]
        case ast.Dict(keys, values) if slots:
            entries = zip(keys, values, strict=True)
            return [(value, slots[1:] if key else slots) for key, value in entries if keys_match(key_of(key), slots[0])]
        case ast.ListComp(item) | ast.GeneratorExp(item) | ast.DictComp(_, item) if slots:
            return [(item, slots[1:])]
        case ast.Call(ast.Name(name), [whole]) if slots and name in _SAME_ORDER | _OTHER_ORDER:
            return [(whole, slots if name in _SAME_ORDER else shuffled(slots))]
        case ast.Call(_, wholes, []) if slots and called_name(node) in ("ModuleList", "ModuleDict"):
            return [(whole, slots) for whole in wholes]
        case ast.Call(ast.Attribute(table, "values"), []) if slots:
            return [(table, shuffled(slots))]
        case ast.Call(ast.Attribute(table, "items"), []) if slots[1:2] == (1,):
            return [(table, (None, *slots[2:]))]
        case ast.Call(ast.Name("zip"), wholes) if len(slots) > 1:
            return [(whole, (None, *slots[2:])) for whole in wholes if keys_match(position_in(wholes, whole), slots[1])]
        case ast.Call(ast.Name("enumerate"), [whole, *_]) if slots[1:2] == (1,):
            return [(whole, (None, *slots[2:]))]
    return None
