"""Removes the imports of names that a library has dropped, once nothing uses them."""

import ast
from collections.abc import Collection, Iterator

from gradfix.analysis.age import imported_names, is_library_import, is_unused_import, listed_prefix
from gradfix.analysis.syntax import Module, alias_name, visible_bindings
from gradfix.model import Edit
from gradfix.rewrite.code import Operand
from gradfix.rewrite.imports import remove_import
from gradfix.rewrite.lists import set_imported_names


def stale_imports(module: Module, names: Collection[str]) -> Iterator[tuple[ast.alias, str, list[Edit]]]:
    """For each statement with unused imports of these names: the first, its full name, and the edits that drop all."""
    unused: dict[ast.stmt, list[ast.alias]] = {}
    for alias, name in imported_names(module).items():
        if listed_prefix(name, names) and is_library_import(module, alias) and is_unused_import(module, alias):
            unused.setdefault(module.statement_of(alias), []).append(alias)
    for statement, aliases in unused.items():
        assert isinstance(statement, ast.Import | ast.ImportFrom)
        packages = [alias_name(alias) for alias in aliases if _alone_binds_its_package(module, alias)]
        kept: list[Operand] = [*packages, *(name for name in statement.names if name not in aliases)]
        edits = set_imported_names(module, statement, kept) if packages else remove_import(module, *aliases)
        yield aliases[0], imported_names(module)[aliases[0]], edits


def _alone_binds_its_package(module: Module, alias: ast.alias) -> bool:
    """`import torch._six` also gives the file `torch`."""
    if "." not in alias.name or alias.asname:
        return False
    others = [binding.node for binding in visible_bindings(module, alias_name(alias), alias)]
    return not any(isinstance(other, ast.alias) and other.name == alias_name(alias) for other in others)
