"""Whether a tensor of bytes is a mask of zeros and ones, or holds pixels, labels or flags."""

import ast
from collections.abc import Iterable

from gradfix.analysis.graph import destinations, origins
from gradfix.analysis.names import meanings
from gradfix.analysis.syntax import Module, Project, Site, assigned_value, assignment_targets, last_name, per_run
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import tables
from gradfix.analysis.values.masks import number
from gradfix.analysis.values.model import Kind
from gradfix.analysis.values.query import values_of

_ZERO_OR_ONE = tables.COMPARISONS | words("zeros ones eye zero zeros_like ones_like new_zeros new_ones bernoulli bool")
_SAME_ELEMENTS = frozenset({
    *tables.TENSOR_TYPES, *tables.CASTS, *tables.RESHAPING, *tables.SHAPED_AS,
    *words("tensor as_tensor array asarray from_numpy astype type type_as to cpu cuda Variable clone detach"),
    *words("triu tril squeeze unsqueeze t transpose permute contiguous flatten"),
})  # fmt: skip
_SCALING = words("mul clamp fill full full_like new_full randint")
_FILL_A_PART = words("scatter index_fill masked_fill")
_KNOWS_BOOLEANS = (".bool()", "torch.bool", "BoolTensor")
_MOST_STEPS = 8


def is_zero_or_one(module: Module, node: ast.AST, steps: int = _MOST_STEPS) -> bool | None:
    """True if every element is seen to be 0 or 1, False if a larger one is in sight, and otherwise None."""
    sources = origins(Site(module, node), True) if steps else ()
    return _all(found for each in sources for found in (_as_made(*each, steps - 1), *_as_stored(each)))


def _all(verdicts: Iterable[bool | None]) -> bool | None:
    found = set(verdicts)
    return False if False in found else True if found == {True} else None


def _as_made(module: Module, node: ast.AST, steps: int) -> bool | None:
    match node:
        case ast.Compare():
            return True
        case ast.List() | ast.Tuple():
            return _all(_as_made(module, each, steps) for each in node.elts)
        case ast.Subscript(inner) | ast.Attribute(inner, "data"):
            return is_zero_or_one(module, inner, steps)
        case ast.BinOp(left, ast.BitAnd(), right):
            return any(is_zero_or_one(module, each, steps) for each in (right, left)) or None
        case ast.BinOp(left, ast.BitOr() | ast.Mult(), right):
            return _all(is_zero_or_one(module, each, steps) for each in (left, right))
        case ast.Call(func, given):
            name = (last_name(func) or "").removesuffix("_")
            if name in _ZERO_OR_ONE:
                return True
            if name in _FILL_A_PART and isinstance(func, ast.Attribute) and given:
                return _all((_is_small(given[-1]), is_zero_or_one(module, func.value, steps)))
            if name in _SCALING and (literals := [each for each in given if number(each) is not None]):
                largest = max(number(each) or 0 for each in literals)
                return _is_small(literals[0]) if name == "fill" else False if largest >= 255 else None
            if name in _SAME_ELEMENTS and isinstance(func, ast.Attribute) and not meanings(module, func):
                return is_zero_or_one(module, func.value, steps)
            # A number given to `ByteTensor` is a size, which says nothing of the elements.
            if name in _SAME_ELEMENTS and given and not values_of(module, given[0]).seen_as(Kind.NUMBER):
                return is_zero_or_one(module, given[0], steps)
    return _is_small(node)


def _is_small(node: ast.AST | None) -> bool | None:
    literal = number(node)
    return None if literal is None else 0 <= literal <= 1


def _as_stored(tensor: Site) -> list[bool | None]:
    """A verdict for each assignment to a part of the tensor."""
    return [
        _is_small(assigned_value(module, part))
        for module, use in destinations(tensor)
        if isinstance(part := module.parent(use), ast.Subscript)
        and part.value is use
        and isinstance(part.ctx, ast.Store)
    ]


@per_run
def makes_byte_masks(project: Project) -> bool:
    """Whether the project is older than boolean tensors, and builds masks from bytes."""
    if any(each in project.text(path) for path in project.mentioning("torch") for each in _KNOWS_BOOLEANS):
        return False
    return any(
        _is_named_mask(module, call) or is_zero_or_one(module, call)
        for name in ("ByteTensor", "byte", "uint8")
        for module in project.modules_mentioning(name)
        for call in _byte_makers(module, name)
    )


def _byte_makers(module: Module, name: str) -> list[ast.Call]:
    if name != "uint8":
        return module.calls(name)
    types = [each for each in module.attributes(name) if last_name(each.value) == "torch"]
    return [call for each in types if (call := module.call_taking(each))]


def _is_named_mask(module: Module, call: ast.Call) -> bool:
    targets = assignment_targets(module, getattr(module.statement_of(call), "value", None) or call)
    return any("mask" in (last_name(each) or "").lower() for each in targets)
