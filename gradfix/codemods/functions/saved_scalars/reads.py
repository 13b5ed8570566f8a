"""Makes each read of `ctx.saved_tensors` follow the values that move. None stands for a read that cannot."""

import ast
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from gradfix.analysis.syntax import Module, binding_of, integer, is_name, reaching, scope_of, uses_of
from gradfix.codemods.functions.saved_scalars.layouts import Layout
from gradfix.model import Edit
from gradfix.rewrite.code import replace
from gradfix.rewrite.lists import set_elements
from gradfix.rewrite.statements import assignment, insert_after, remove_statements, replace_statement

_Result = TypeVar("_Result")


class Read(NamedTuple):
    """An expression whose value is the saved tuple, or a slice of it. `context` spells `ctx` there."""

    module: Module
    node: ast.expr
    context: str
    layouts: list[Layout]

    def agreed(self, answer: Callable[[Layout], _Result | None]) -> _Result | None:
        """The answer that all layouts give, of those that give one."""
        answers = {found for layout in self.layouts if (found := answer(layout)) is not None}
        return answers.pop() if len(answers) == 1 else None


def follow(read: Read) -> list[Edit] | None:
    module, node = read.module, read.node
    if not any(name for layout in read.layouts for name in layout):
        return []
    match parent := module.parent(node):
        case ast.Subscript(value, ast.Slice() as bounds, ast.Load()) if value is node:
            return _follow_slice(read, parent, bounds)
        case ast.Subscript(value, index, ast.Load()) if value is node and (position := integer(index)) is not None:
            return _follow_index(read, parent, position)
        case ast.Assign([ast.Tuple() | ast.List() as targets]):
            return _follow_unpacking(read, parent, targets)
        case ast.Assign([ast.Name() as variable]):
            return _follow_variable(read, variable)
    return None


def _new_position(layout: Layout, position: int) -> int:
    return layout[:position].count(None) if position >= 0 else -layout[position:].count(None)


def _follow_index(read: Read, item: ast.Subscript, position: int) -> list[Edit] | None:
    def destination(layout: Layout) -> str | int | None:
        return (layout[position] or _new_position(layout, position)) if -len(layout) <= position < len(layout) else None

    found = read.agreed(destination)
    if isinstance(found, str):
        return replace(read.module, item, f"{read.context}.{found}")
    return None if found is None else replace(read.module, item.slice, str(found)) * (found != position)


def _follow_slice(read: Read, part: ast.Subscript, bounds: ast.Slice) -> list[Edit] | None:
    lower, upper = integer(bounds.lower), integer(bounds.upper)
    if bounds.step or (bounds.lower and lower is None) or (bounds.upper and upper is None):
        return None
    selected = read._replace(node=part, layouts=[layout[lower:upper] for layout in read.layouts])
    edits = follow(selected)
    if edits is None or all(layout and all(layout) for layout in selected.layouts):
        is_unpacked = isinstance(getattr(read.module.parent(part), "targets", [None])[0], ast.Tuple | ast.List)
        return edits if is_unpacked else _as_attributes(selected)
    new = read.agreed(lambda each: tuple(_new_position(each, end or 0) for end in (lower, upper)))
    # A bound of 0 means "to the end" only where it was counted from the end.
    if new is None or (lower and lower < 0 and not new[0]) or (upper is not None and upper >= 0 and not new[1]):
        return None
    if new == (lower or 0, upper or 0):
        return edits
    start, stop = (str(length or "") for length in new)
    return [*edits, *replace(read.module, part, f"{{}}[{start}:{stop}]" if any(new) else "{}", read.node)]


def _as_attributes(read: Read) -> list[Edit] | None:
    names = read.agreed(lambda each: each)
    if not names or not all(names):
        return None
    items = ", ".join(f"{read.context}.{name}" for name in names)
    return replace(read.module, read.node, f"({items}{',' * (len(names) == 1)})")


def _follow_unpacking(read: Read, statement: ast.Assign, targets: ast.Tuple | ast.List) -> list[Edit] | None:
    module = read.module
    names = read.agreed(lambda each: _per_target(each, targets.elts))
    if names is None or "*" in names or any(is_name(item, read.context) for item in targets.elts):
        return None
    pairs = list(zip(targets.elts, names, strict=True))
    kept = [target for target, name in pairs if not name]
    added = [
        assignment(module, target, f"{read.context}.{name}")
        for target, name in pairs
        if name and not is_name(target, "_")
    ]
    if not kept:
        return replace_statement(module, statement, *added) if added else remove_statements(module, statement)
    if len(kept) == len(pairs):
        return []
    return [*set_elements(module, targets, kept), *(insert_after(module, statement, *added) if added else ())]


def _per_target(layout: Layout, targets: list[ast.expr]) -> Layout | None:
    """The attribute for each target, with "*" for a `*rest` that takes in one. None if the lengths do not fit."""
    star = next((position for position, part in enumerate(targets) if isinstance(part, ast.Starred)), None)
    if star is None:
        return layout if len(layout) == len(targets) else None
    end = len(layout) - (len(targets) - star - 1)
    rest = targets[star]
    is_ignored = isinstance(rest, ast.Starred) and is_name(rest.value, "_")
    return (
        (*layout[:star], "*" if any(layout[star:end]) and not is_ignored else None, *layout[end:])
        if end >= star
        else None
    )


def _follow_variable(read: Read, variable: ast.Name) -> list[Edit] | None:
    module, edits = read.module, []
    binding = binding_of(module, variable)
    if not binding or binding.scope is not scope_of(module, variable):
        return None
    for use in uses_of(module, binding):
        is_alone = reaching(module, use) == [binding] and module.function_of(use) is binding.scope
        found = follow(read._replace(node=use)) if is_alone else None
        if found is None:
            return None
        edits += found
    return edits


def can_unpack(module: Module, read: ast.expr, layouts: list[Layout]) -> bool:
    """Whether a direct unpacking fits any of the saves."""
    match module.parent(read):
        case ast.Assign([ast.Tuple(elts) | ast.List(elts)]):
            return any(_per_target(layout, elts) is not None for layout in layouts)
    return True
