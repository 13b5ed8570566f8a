"""Where a bare `x.data` looks like a mistake, while `Variable(x.data)` showed that the cut is meant."""

import ast

from gradfix.analysis.graph import Mark, callees, classes_of, destinations, follow, origins
from gradfix.analysis.names import autograd_functions, class_of_self
from gradfix.analysis.syntax import Module, Project, Site, called_name, per_round
from gradfix.analysis.torch_ops import RESHAPERS
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.volatile import SIZE_QUERIES


def would_expose_data(module: Module, call: ast.Call, data: ast.expr) -> bool:
    """Whether, without the wrapper, a `.data` would be resized or might reach a custom Function."""
    if not _comes_from_data(Site(module, data)):
        return False
    has_functions = _has_functions(module.project)

    def is_exposed(use: Site) -> bool:
        return use.module.attribute_of(use.node) in RESHAPERS or (has_functions and _enters_own_code(*use))

    def onward(value: Site) -> list[Site | Mark]:
        uses = destinations(value)
        carriers = [Site(where, carrier) for where, use in uses if (carrier := _carrier(where, use))]
        return [Mark.END] if any(map(is_exposed, uses)) else [*carriers]

    return bool(follow([Site(module, call)], onward, until=lambda trail: trail.ends).ends)


@per_round()
def _has_functions(project: Project) -> bool:
    homes = (home for base in ("Function", "InplaceFunction") for home in project.modules_mentioning(base))
    return any(map(autograd_functions, homes))


def _comes_from_data(value: Site) -> bool:
    def earlier(site: Site) -> list[Site | Mark]:
        makers = origins(site)
        if any(isinstance(node, ast.Attribute) and node.attr == "data" for _, node in makers):
            return [Mark.END]
        return [Site(module, operand) for module, node in makers for operand in _operands(node)]

    return bool(follow([value], earlier, until=lambda trail: trail.ends).ends)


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
    is_lambda = any(isinstance(origin.node, ast.Lambda) for origin in origins(Site(module, call.func)))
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
    if not module.attributes(*RESHAPERS):
        return False
    return any(where.attribute_of(use) in RESHAPERS for where, use in destinations(Site(module, call)))


def is_tensor_data(module: Module, node: ast.expr) -> bool:
    """Whether `node` is `.data` of a tensor, and not the field of a data set, a batch or a packed sequence."""
    if not isinstance(node, ast.Attribute) or node.attr != "data" or class_of_self(module, node.value):
        return False
    values = values_of(module, node.value)
    if values.certainly(Kind.TENSOR):
        return True
    if values.seen_as(Kind.OTHER, Kind.MODULE, Kind.MAPPING) or classes_of(Site(module, node.value)):
        return False
    is_packed = any("pack" in called_name(made).lower() for _, made in origins(Site(module, node.value)))
    return not is_packed and not _has_data_field(module)


@per_round(on_cycle=False)
def _has_data_field(module: Module) -> bool:
    """Whether the file has objects other than tensors with a `.data`."""
    makers = module.mentions("PackedSequence", "pack_padded_sequence", "pack_sequence", "namedtuple")
    return bool(makers) or any(class_of_self(module, store.value) for store in module.stores("data"))
