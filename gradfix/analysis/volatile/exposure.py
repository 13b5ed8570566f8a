"""Where a bare `x.data` looks like a mistake, while `Variable(x.data)` showed that the cut is meant."""

import ast

from gradfix.analysis.graph import callees, destinations, origins
from gradfix.analysis.syntax import Module, Site
from gradfix.analysis.volatile.detached import SIZE_QUERIES

_RESHAPERS = ("resize_", "resize_as_", "set_", "squeeze_", "unsqueeze_", "t_", "transpose_")


def would_expose_data(module: Module, call: ast.Call, data: ast.expr) -> bool:
    """Whether, without the wrapper, a `.data` would be resized or might reach a custom Function."""
    if not _comes_from_data(Site(module, data)):
        return False
    has_functions = any(module.project.mentioning(each) for each in ("Function", "InplaceFunction"))
    places = [Site(module, call)]
    for place in places:
        for where, use in destinations(place):
            if where.attribute_of(use) in _RESHAPERS or (has_functions and _enters_own_code(where, use)):
                return True
            if (carrier := _carrier(where, use)) and Site(where, carrier) not in places:
                places.append(Site(where, carrier))
    return False


def _comes_from_data(value: Site) -> bool:
    sites = [value]
    for site in sites:
        for module, node in origins(site):
            if isinstance(node, ast.Attribute) and node.attr == "data":
                return True
            sites += [operand for each in _operands(node) if (operand := Site(module, each)) not in sites]
    return False


def _operands(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Call(func=ast.Attribute(value=receiver, attr=name)):
            return [] if name.startswith("new") or name in SIZE_QUERIES else [receiver]
        case ast.Subscript(value=operand) | ast.UnaryOp(operand=operand):
            return [operand]
        case ast.BinOp():
            return [node.left, node.right]
    return []


def _enters_own_code(module: Module, use: ast.AST) -> bool:
    parent = module.parent(use)
    call = module.parent(parent) if isinstance(parent, ast.keyword) else parent
    if not isinstance(call, ast.Call) or call.func is use:
        return False
    is_lambda = any(isinstance(each.node, ast.Lambda) for each in origins(Site(module, call.func)))
    return is_lambda or bool(callees(module, call))


def _carrier(module: Module, use: ast.AST) -> ast.AST | None:
    """The expression that is computed from the value, or unpacks it into a call."""
    parent = module.parent(use)
    if isinstance(parent, ast.Tuple | ast.List | ast.ListComp | ast.GeneratorExp):
        return parent if isinstance(module.parent(parent), ast.Starred) else None
    if isinstance(parent, ast.Attribute | ast.Subscript):
        is_read = isinstance(parent.ctx, ast.Load) and parent.value is use
        return parent if is_read and module.attribute_of(use) not in SIZE_QUERIES else None
    return parent if isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Starred) else module.call_of(use)


def is_reshaped_later(module: Module, call: ast.Call) -> bool:
    if not module.attributes(*_RESHAPERS):
        return False
    return any(where.attribute_of(use) in _RESHAPERS for where, use in destinations(Site(module, call)))
