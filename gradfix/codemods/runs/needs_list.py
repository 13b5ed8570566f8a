"""GF416. A set, a view or an iterator, where the code needs a list."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import comes_from
from gradfix.analysis.syntax import (
    Module,
    Site,
    last_name,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes
from gradfix.model import Edit
from gradfix.rewrite.code import replace

_VIEWS = ("dict_keys", "dict_values", "dict_items", "odict_keys", "odict_values", "odict_items", "range")
_ITERATORS = ("map", "zip", "filter")


@rule("GF416", "needs-list")
def needs_list(module: Module) -> Iterator[Diagnostic]:
    """A run died sampling from a set, or using a dict's view, a `range` or an iterator as a list.

    `list(...)` goes around the call that makes the value, so that every use has the list of Python 2. If that call is
    out of sight, it goes around a set or a view where it is read; an iterator would be used up, and is left alone.
    """
    for crash in crashes(module, errors.NOT_A_LIST):
        message = f"`{module.brief(crash.node)}` needs a list."
        yield from crash.repaired(message, [edit for operand in crash.operands for edit in _listed(crash, operand)])


def _listed(crash: Crash, operand: ast.expr) -> list[Edit]:
    module, seen = crash.module, crash.seen(operand)
    if seen.type in (*_VIEWS, *_ITERATORS):
        trail = comes_from(Site(module, operand))
        maker = seen.type.rpartition("_")[2]
        makers = [place for place in trail.ends if last_name(getattr(place.node, "func", place.node)) == maker]
        if makers:
            return [edit for place in makers for edit in replace(place.module, place.node, "list({})", place.node)]
    is_only_read = not crash.says("item assignment|item deletion|has no attribute")
    if (seen.type in _VIEWS and is_only_read) or (seen.kind in ("set", "mapping") and crash.says("Population")):
        return replace(module, operand, "list({})", operand)
    return []
