"""Whether an expression was an integer on Python 2, where `/` kept integers whole and `round` gave a float."""

import ast
from enum import Flag, auto

from gradfix.analysis.age import futures, shows_python2
from gradfix.analysis.graph import attribute_definitions, classes_of, follow, origins, reads_of
from gradfix.analysis.names import is_store, qualified_name
from gradfix.analysis.syntax import Module, Site, last_name, per_round, reaching
from gradfix.analysis.values import Dtype, Kind, Value, values_of
from gradfix.codemods.python.whole_numbers.size_arguments import Need
from gradfix.codemods.python.whole_numbers.sizes import INDEX, size_use

_GAVE_FLOATS = {"builtins.round", "math.floor", "math.ceil"}
_KEEP_TYPE = {"builtins.min", "builtins.max", "builtins.abs"}


class Was(Flag):
    """What an expression may have been. It is certainly an integer if this is `INTEGER` alone."""

    INTEGER = auto()
    OTHER = auto()
    UNKNOWN = auto()


@per_round(on_cycle=Was.UNKNOWN)
def python2_type(site: Site) -> Was:
    found = _from_leaves(site, trusts_sizes=False)
    if Was.UNKNOWN in found and Was.OTHER not in found and shows_python2(site.module):
        return _from_leaves(site, trusts_sizes=True)
    return found


def _from_leaves(site: Site, trusts_sizes: bool) -> Was:
    """Arithmetic gives an integer only if all that goes into it is one, so the leaves decide together."""
    found = Was(0)

    def step(place: Site) -> list[Site]:
        nonlocal found
        is_size = trusts_sizes and (sources := origins(place)) and all(map(_is_size_parameter, sources))
        parts = [] if is_size else _parts(place)
        found |= Was.INTEGER if is_size else Was(0) if parts else _leaf(place)
        return parts

    trail = follow([site], step, until=lambda _: Was.OTHER in found)
    return found if found and trail.is_complete else found | Was.UNKNOWN


def _parts(site: Site) -> list[Site]:
    module, node = site
    parent = module.parent(node)
    if isinstance(parent, ast.AugAssign) and parent.target is node:
        before = _before_update(site)
        return [*before, Site(module, parent.value)] if before and _keeps_integers(module, parent) else []
    if isinstance(node, ast.BinOp):
        return [Site(module, node.left), Site(module, node.right)] if _keeps_integers(module, node) else []
    if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not):
        return [Site(module, node.operand)]
    if isinstance(node, ast.Call) and qualified_name(module, node.func) in _KEEP_TYPE:
        is_plain = len(node.args) > 1 or last_name(node.func) == "abs"
        return [Site(module, passed) for passed in node.args] if is_plain else []
    earlier = [source for source in origins(site, True) if source != site]
    # A loop variable or an unpacked name has no expression of its own; the value analysis knows it at the use.
    return [] if all(map(_is_unpacked, earlier)) else earlier


def _is_unpacked(site: Site) -> bool:
    return is_store(site) and not isinstance(site.module.parent(site.node), ast.AugAssign)


def _before_update(target: Site) -> list[Site]:
    """What else may give its value to the target of `x += 1`."""
    module, node = target
    if isinstance(node, ast.Name):
        stores = [Site(module, binding.node) for binding in reaching(module, node)]
    elif isinstance(node, ast.Attribute):
        stores = [
            definition
            for cls in classes_of(Site(module, node.value))
            for definition in attribute_definitions(cls, node.attr)
        ]
    else:
        stores = []
    return [source for source in stores if source != target]


def _keeps_integers(module: Module, operation: ast.BinOp | ast.AugAssign) -> bool:
    if isinstance(operation.op, ast.Div):
        return "division" not in futures(module)
    right = operation.right if isinstance(operation, ast.BinOp) else operation.value
    return not (isinstance(operation.op, ast.Pow) and isinstance(right, ast.UnaryOp))


def _leaf(site: Site) -> Was:
    module, node = site
    if isinstance(node, ast.BinOp) or (
        isinstance(node, ast.Call) and qualified_name(module, node.func) in _GAVE_FLOATS
    ):
        return Was.OTHER
    if _is_made_of_shape(site):
        return Was.INTEGER
    if not isinstance(node, ast.expr) or is_store(site):
        # An integer tensor truncated, where `//` rounds down.
        values = values_of(module, node)
        return Was.OTHER if values.certainly(Kind.TENSOR) and values.dtype is Dtype.INTEGER else Was.UNKNOWN
    found = Was(0)
    for value in values_of(module, node).each:
        found |= _classify(value)
    return found


@per_round(on_cycle=False)
def _is_size_parameter(site: Site) -> bool:
    """Whether a parameter is also used as a size, where Python 2 took no float either."""
    if not isinstance(site.node, ast.arg):
        return False
    uses = (size_use(use, across_calls=True) for use in reads_of(site) or ())
    return any(use and use.need is Need.CERTAIN and use.role != INDEX for use in uses)


def _is_made_of_shape(site: Site) -> bool:
    module, node = site
    if not isinstance(node, ast.Call) or len(node.args) != 1 or node.keywords:
        return False
    is_numpy = qualified_name(module, node.func) in ("numpy.prod", "numpy.array")
    return is_numpy and values_of(module, node.args[0]).certainly(Kind.SHAPE)


def _classify(value: Value) -> Was:
    if value.kind is Kind.NONE:
        return Was(0)
    if value.kind is Kind.UNKNOWN or (value.kind in (Kind.NUMBER, Kind.ARRAY) and value.dtype is None):
        return Was.UNKNOWN
    is_whole = value.kind in (Kind.NUMBER, Kind.ARRAY) and value.dtype in (Dtype.INTEGER, Dtype.BYTE)
    return Was.INTEGER if is_whole else Was.OTHER
