"""What comes out of a container when it is indexed, unpacked or iterated over."""

import ast

from gradfix.analysis.graph import Mark, Place, added_to, destinations
from gradfix.analysis.syntax import Site, assigned_value
from gradfix.analysis.values.model import (
    ANYTHING,
    INTEGER,
    NOTHING,
    STRING,
    TENSOR,
    Kind,
    Value,
    Values,
    just,
    one_of,
    union,
)
from gradfix.analysis.values.operators import array_element
from gradfix.analysis.values.solver import Solver

_FILLERS = ("update", "setdefault")


def element(solver: Solver, container: Value, position: int | None = None) -> Values:
    """The element at a position, or any element."""
    if container.kind is Kind.NONE:
        return NOTHING
    if container.kind is Kind.TENSOR:
        return just(container.with_rank(container.rank and container.rank - 1))
    if container.kind is Kind.ARRAY and container.rank:
        return just(container.with_rank(container.rank - 1) if container.rank > 1 else array_element(container))
    if container.kind in (Kind.SHAPE, Kind.STRING):
        return just(INTEGER if container.kind is Kind.SHAPE else STRING)
    if parts := container.parts:
        return just(parts[position]) if position is not None and -len(parts) <= position < len(parts) else one_of(parts)
    if container.kind is Kind.SEQUENCE and isinstance(container.origin, Site):
        return _written_element(solver, container.origin, position)
    return ANYTHING


def _written_element(solver: Solver, literal: Site, position: int | None) -> Values:
    module, node = literal
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        written = [node.elt]
    elif isinstance(node, ast.Tuple | ast.List):
        written = node.elts
    elif isinstance(node, ast.Call):
        return _saved_element(solver, literal, node.args, position)
    else:
        return ANYTHING
    later = added_to(Place(*literal, (None,))) if isinstance(node, ast.List | ast.ListComp) else ()
    added = [_added(solver, place) for place in later]
    is_fixed = not added and not any(isinstance(part, ast.Starred) for part in written)
    if is_fixed and position is not None and -len(written) <= position < len(written):
        return solver.of(module, written[position])
    return union([*(solver.of(module, part) for part in written), *added]) if written or added else ANYTHING


def _added(solver: Solver, place: Place | Mark) -> Values:
    """A list that extends another is not opened, since it may be made of that one."""
    if isinstance(place, Mark):
        return ANYTHING
    written = getattr(place.node, "elts", None) if place.slots else [place.node]
    return union(solver.of(place.module, item) for item in written) if written else ANYTHING


def _saved_element(solver: Solver, save: Site, saved: list[ast.expr], position: int | None) -> Values:
    """An argument of `save_for_backward`, which takes only tensors and None."""
    if position is None or not 0 <= position < len(saved) or any(isinstance(part, ast.Starred) for part in saved):
        return just(TENSOR)
    return solver.of(save.module, saved[position]).map(lambda v: v if v.kind in (Kind.TENSOR, Kind.NONE) else TENSOR)


def elements(solver: Solver, containers: Values, position: int | None = None) -> Values:
    return containers.expand(lambda value: element(solver, value, position))


def entry(solver: Solver, mapping: Value, key: ast.expr | None = None) -> Values:
    """What a dictionary literal holds under a key or any key, with what is stored in it later."""
    if not isinstance(mapping.origin, Site):
        return ANYTHING
    home, literal = mapping.origin
    if isinstance(literal, ast.Dict):
        written = list(zip(literal.keys, literal.values, strict=True))
    elif isinstance(literal, ast.DictComp):
        written = [(literal.key, literal.value)]
    else:
        return ANYTHING
    pairs = [(part, Site(home, value)) for part, value in written]
    for module, use in destinations(mapping.origin, True):
        parent = module.parent(use)
        if isinstance(parent, ast.Subscript) and (value := assigned_value(module, parent)):
            pairs.append((parent.slice, Site(module, value)))
        elif isinstance(getattr(parent, "ctx", None), ast.Store) or module.attribute_of(use) in _FILLERS:
            return ANYTHING
    if not pairs or not all(written_key for written_key, _ in pairs):
        return ANYTHING
    if not all(isinstance(written_key, ast.Constant) for written_key, _ in pairs):
        # Computed keys say nothing of which value is meant, so only what all of them share is known.
        found = union(solver.of(*value) for _, value in pairs)
        return found if len(found.each) <= 1 else ANYTHING
    named = [value for written_key, value in pairs if written_key and key and ast.dump(written_key) == ast.dump(key)]
    if not named and isinstance(key, ast.Constant):
        return ANYTHING
    return union(solver.of(*written_key) for written_key in named or [value for _, value in pairs])
