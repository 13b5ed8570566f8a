"""Renames a library's name, however the file imports it.

A table maps full names to their replacements. A replacement is a full name (`collections.abc.Mapping`), a builtin
(`zip`), or an expression of those (`-numpy.inf`). A module may be renamed too: `{"cPickle": "pickle"}`.
"""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gradfix.analysis.age import imported_names, is_library_import, is_reexported, written_uses
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, alias_name, unused_name, uses_after, visible_bindings
from gradfix.model import Edit
from gradfix.rewrite.code import Code, Operand, expression, rename, replace
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import set_imported_names, verbatim
from gradfix.rewrite.statements import Statement, assignment, insert_after, remove_statements, replace_statement

_DOTTED_NAME = re.compile(r"\b[A-Za-z_][\w.]*")


class Renaming(NamedTuple):
    """One use, or one import statement with the uses of its names. Of several names, `old` is the first."""

    node: ast.AST
    old: str
    new: str
    edits: list[Edit]


def renamings(module: Module, table: Mapping[str, str]) -> Iterator[Renaming]:
    """Every place that needs a rename from the table. Fallbacks for old releases are left alone."""
    for node, old in written_uses(module, table):
        if "." in old:
            yield Renaming(node, old, table[old], rename_use(module, node, table[old]))
    moves: dict[ast.stmt, dict[ast.alias, str]] = {}
    for alias, old in imported_names(module).items():
        if (new := _replacement(module, alias, old, table)) and is_library_import(module, alias):
            moves.setdefault(module.statement_of(alias), {})[alias] = new
    for statement, targets in moves.items():
        assert isinstance(statement, ast.Import | ast.ImportFrom)
        first, new = next(iter(targets.items()))
        yield Renaming(first, imported_names(module)[first], new, _move_imports(module, statement, targets))


def rename_use(module: Module, node: ast.expr, new: str) -> list[Edit]:
    """Make a name or dotted name mean `new`. Only its last part changes if that is enough."""
    owner, _, name = new.rpartition(".")
    if isinstance(node, ast.Attribute) and qualified_name(module, node.value) == owner:
        return rename(module, node, name)
    if isinstance(node, ast.Name) and f"{owner}.*" in imported_names(module).values() and _is_free(module, name):
        return rename(module, node, name)
    return replace(module, node, "{}", spelled(module, new, node))


def spelled(module: Module, replacement: str, at: ast.AST) -> Code:
    """A table's replacement, written with the file's own imports."""
    names = [_spell_name(module, name, at) for name in _DOTTED_NAME.findall(replacement)]
    return expression(module, _DOTTED_NAME.sub("{}", replacement), *names)


def _spell_name(module: Module, name: str, at: ast.AST) -> Operand:
    if "." in name or not hasattr(builtins, name):
        return spell(module, name, at)
    return spell(module, f"builtins.{name}", at) if visible_bindings(module, name, at) else name


def _replacement(module: Module, alias: ast.alias, old: str, table: Mapping[str, str]) -> str | None:
    if isinstance(module.parent(alias), ast.Import):
        return table.get(old) if alias.asname or "." not in old else None
    owner = old.rpartition(".")[0]
    return table.get(old) or (f"{table[owner]}.{alias.name}" if owner in table else None)


def _is_free(module: Module, name: str) -> bool:
    return unused_name(module, name) == name


def _is_importable(replacement: str) -> bool:
    is_name = _DOTTED_NAME.fullmatch(replacement.removesuffix("*"))
    return bool(is_name) and not hasattr(builtins, replacement)


def _move_imports(module: Module, statement: ast.Import | ast.ImportFrom, targets: dict[ast.alias, str]) -> list[Edit]:
    own_source = statement.module if isinstance(statement, ast.ImportFrom) else ""
    kept: list[Operand] = []
    moved: dict[str, list[str]] = {}
    added: list[Statement] = []
    edits: list[Edit] = []
    for alias in statement.names:
        if alias not in targets:
            kept.append(alias)
        elif _is_importable(new := targets[alias]):
            source, _, name = new.rpartition(".") if own_source else ("", "", new)
            item, renames = _imported_as(module, alias, name)
            edits += renames
            if source == own_source:
                kept.append(verbatim(item))
            else:
                moved.setdefault(source, []).append(item)
        elif new == alias_name(alias):
            continue
        elif is_reexported(module, alias) or not _owns_its_uses(module, alias):
            added.append(assignment(module, alias_name(alias), "{}", spelled(module, new, statement)))
        else:
            for use in uses_after(module, alias):
                edits += replace(module, use, "{}", spelled(module, new, use))
    imports = [f"from {source} " * bool(source) + f"import {', '.join(items)}" for source, items in moved.items()]
    return edits + _rewrite_statement(module, statement, kept, [*imports, *added])


def _rewrite_statement(
    module: Module, statement: ast.Import | ast.ImportFrom, kept: list[Operand], added: list[Statement]
) -> list[Edit]:
    if kept:
        return set_imported_names(module, statement, kept) + (insert_after(module, statement, *added) if added else [])
    return replace_statement(module, statement, *added) if added else remove_statements(module, statement)


def _imported_as(module: Module, alias: ast.alias, name: str) -> tuple[str, list[Edit]]:
    """The import's new item. Its uses take the new name too, unless that is taken or code may look up the old."""
    local = alias_name(alias)
    if local == name:
        return name, []
    is_plain = not alias.asname and "." not in name and name != "abc" and not module.names("globals", "eval")
    if is_plain and _is_free(module, name) and _owns_its_uses(module, alias) and not is_reexported(module, alias):
        return name, [edit for use in uses_after(module, alias) for edit in rename(module, use, name)]
    return f"{name} as {local}", []


def _owns_its_uses(module: Module, alias: ast.alias) -> bool:
    return len(visible_bindings(module, alias_name(alias), alias)) == 1
