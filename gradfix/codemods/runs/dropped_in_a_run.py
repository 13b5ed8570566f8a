"""GF425. A name or keyword that a library dropped, where only a run shows which library is meant."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.graph import comes_from
from gradfix.analysis.syntax import Module, Site
from gradfix.codemods.libraries.changes import successor
from gradfix.codemods.libraries.tables import renamed
from gradfix.codemods.libraries.tables.keywords import EXACT_ONLY_FOR, KEYWORDS
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes
from gradfix.model import Edit
from gradfix.rewrite.code import rename, replace, string
from gradfix.rewrite.renames import spelled

_RENAMED = (
    renamed.REMOVED_FROM_TORCH
    | renamed.REMOVED_FROM_TORCHVISION
    | renamed.RENAMED_IN_NUMPY
    | renamed.MOVED_IN_SCIPY
    | renamed.RENAMED_ELSEWHERE
)


@rule("GF425", "dropped-in-a-run")
def dropped_in_a_run(module: Module) -> Iterator[Diagnostic]:
    """A run died on a name or keyword that a library has renamed, in a module or function that is passed around.

    The error tells which library it is, so the replacements of GF247 and GF280 apply. A keyword is renamed where it is
    written, also as the key of a dictionary that is unpacked into the call.
    """
    for crash in crashes(module, errors.DROPPED):
        message = f"`{module.brief(crash.node)}` uses a name that its library has replaced."
        yield from crash.repaired(message, _renamed_name(crash) or _renamed_keyword(crash))


def _renamed_name(crash: Crash) -> list[Edit]:
    found = re.search(r"module '([\w.]+)' has no attribute '(\w+)'", crash.failure.message)
    if not found or not isinstance(crash.node, ast.Attribute) or crash.node.attr != found[2]:
        return []
    new = _RENAMED.get(old := f"{found[1]}.{found[2]}") or successor(old)
    if new and new.rpartition(".")[0] == found[1]:
        return rename(crash.module, crash.node, new.rpartition(".")[2])
    return replace(crash.module, crash.node, "{}", spelled(crash.module, new, crash.node)) if new else []


def _renamed_keyword(crash: Crash) -> Iterator[Edit]:
    found = re.search(r"(\w+)(?:\.__init__)?\(\) got an unexpected keyword argument '(\w+)'", crash.failure.message)
    if not found or not isinstance(crash.node, ast.Call) or (old := found[2]) in EXACT_ONLY_FOR:
        return
    rows = [row[old] for name, row in KEYWORDS.items() if name.endswith(f".{found[1]}") and old in row]
    for given in crash.node.keywords if rows else ():
        if given.arg == old:
            yield from _rewritten(crash.module, given.value, old, rows[0])
        elif given.arg is None:
            for module, value, slots in comes_from(Site(crash.module, given.value), slots=(old,)).steps:
                yield from () if slots else _rewritten(module, value, old, rows[0])


def _rewritten(module: Module, value: ast.AST, old: str, row: str | dict[object, str]) -> list[Edit]:
    """`row` is the new keyword, or by old value the new keyword and its value."""
    text = row if isinstance(row, str) else row.get(value.value, "") if isinstance(value, ast.Constant) else ""
    new, _, new_value = text.partition("=")
    edits, holder = replace(module, value, new_value) if new_value else [], module.parent(value)
    if new and isinstance(holder, ast.keyword) and holder.arg == old:
        return [*rename(module, holder, new), *edits]
    key = holder.keys[holder.values.index(value)] if isinstance(holder, ast.Dict) and value in holder.values else None
    is_keyed = new and isinstance(key, ast.Constant) and key.value == old
    return [*replace(module, key, "{}", string(module, new)), *edits] if key and is_keyed else []
