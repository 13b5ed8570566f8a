"""Whether a tensor of bytes is a mask of zeros and ones, or holds pixels, labels or flags."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import Mark, destinations, follow, origins
from gradfix.analysis.names import External, meanings
from gradfix.analysis.syntax import Module, Project, Site, assigned_value, assignment_targets, last_name, per_run
from gradfix.analysis.torch_ops import has_inplace_name, operations_with, words
from gradfix.analysis.values import Dtype, Kind, number, tables, values_of

_TYPES = tables.TENSOR_TYPES | tables.CASTS | tables.DTYPE_NAMES
BYTE_WORDS = [name for name, dtype in _TYPES.items() if dtype is Dtype.BYTE]
_ZERO_OR_ONE = tables.COMPARISONS | words("zeros ones eye zero zeros_like ones_like new_zeros new_ones bernoulli bool")
_CONSTRUCTORS = words("tensor as_tensor array asarray from_numpy astype Variable") | set(tables.TENSOR_TYPES)
_COPIES = words("clone triu tril repeat resize resize_as") | operations_with(element="cast")
_SAME_ELEMENTS = operations_with("view", "conversion", "detached") | _CONSTRUCTORS | _COPIES
_SCALING = words("mul clamp fill full full_like new_full randint")
_FILL_A_PART = words("scatter index_fill masked_fill")


def is_zero_or_one(module: Module, node: ast.AST) -> bool | None:
    """True if every element is seen to be 0 or 1, False if a larger one is in sight, and otherwise None."""
    trail = follow([Site(module, node)], _ingredients)
    verdicts = {_is_small(end.node) for end in trail.ends}
    return False if False in verdicts else True if trail.is_complete and None not in verdicts else None


def _ingredients(site: Site) -> list[Site | Mark]:
    """The ends are the numbers that are put in, and whatever cannot be taken apart."""
    if (sources := origins(site, True)) != (site,):
        return [*sources] or [Mark.LOST]
    parts = _as_made(*site)
    return [*([Mark.END] if parts is None else (Site(site.module, part) for part in parts)), *_as_stored(site)]


def _as_made(module: Module, node: ast.AST) -> list[ast.expr] | None:
    match node:
        case ast.Compare():
            return []
        case ast.List(parts) | ast.Tuple(parts):
            return parts
        case ast.Subscript(inner) | ast.Attribute(inner, "data"):
            return [inner]
        case ast.BinOp(left, ast.BitAnd(), right) if _is_small(right) or values_of(module, right).dtype is Dtype.BOOL:
            return []
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr() | ast.Mult(), right):
            return [left, right]
        case ast.Call(func, given):
            name = (last_name(func) or "").removesuffix("_")
            if name in _ZERO_OR_ONE:
                return []
            if name in _FILL_A_PART and isinstance(func, ast.Attribute) and given:
                return [given[-1], func.value]
            if name in _SCALING and (literals := [value for value in given if number(value) is not None]):
                return (
                    literals if name == "fill" else [value for value in literals if (number(value) or 0) >= 255] or None
                )
            if name in _SAME_ELEMENTS and isinstance(func, ast.Attribute) and not meanings(module, func):
                return [func.value]
            # A number given to `ByteTensor` is a size, which says nothing of the elements.
            if name in _SAME_ELEMENTS and given and not values_of(module, given[0]).seen_as(Kind.NUMBER):
                return given[:1]
    return None


def _is_small(node: ast.AST | None) -> bool | None:
    literal = number(node)
    return None if literal is None else 0 <= literal <= 1


def _as_stored(tensor: Site) -> Iterator[Site | Mark]:
    """What is assigned to a part of the tensor, or added to it."""
    for module, use in destinations(tensor) if not isinstance(tensor.node, ast.Constant) else ():
        part = module.parent(use)
        if isinstance(part, ast.Subscript) and part.value is use and isinstance(part.ctx, ast.Store):
            yield Site(module, value) if (value := assigned_value(module, part)) else Mark.LOST
        elif has_inplace_name(module.attribute_of(use)) and (call := module.call_of(part)):
            yield Site(module, call)


@per_run
def makes_byte_masks(project: Project) -> bool:
    """Whether the project is older than boolean tensors, and builds masks from bytes."""
    paths = [path for path in project.mentioning("bool") if ".bool" in project.text(path)]
    modules = filter(None, map(project.module, (*paths, *project.mentioning("BoolTensor"))))
    if any(_is_of_torch(module, node) for module in modules for node in module.attributes("bool", "BoolTensor")):
        return False
    return any(
        _is_named_mask(module, call) or is_zero_or_one(module, call)
        for name in BYTE_WORDS
        for module in project.modules_mentioning(name)
        for call in _byte_makers(module, name)
    )


def _is_of_torch(module: Module, member: ast.Attribute) -> bool:
    names = [symbol.name for symbol in meanings(module, member) if isinstance(symbol, External)]
    return any(name.startswith("torch.") for name in names) if names else last_name(member.value) != "np"


def _byte_makers(module: Module, name: str) -> list[ast.Call]:
    if name != "uint8":
        return module.calls(name)
    types = [attribute for attribute in module.attributes(name) if last_name(attribute.value) == "torch"]
    return [call for part in types if (call := module.call_taking(part))]


def _is_named_mask(module: Module, call: ast.Call) -> bool:
    targets = assignment_targets(module, getattr(module.statement_of(call), "value", None) or call)
    return any("mask" in (last_name(target) or "").lower() for target in targets)
