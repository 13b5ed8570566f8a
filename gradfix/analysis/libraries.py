"""Where a file spells out a library's name, and who relies on its imports."""

import ast
import re
from collections.abc import Collection, Iterator

from gradfix.analysis.compatibility import is_fallback
from gradfix.analysis.flow import uses_of
from gradfix.analysis.imports import find_import
from gradfix.analysis.memo import per_round
from gradfix.analysis.module import Module
from gradfix.analysis.project import Project
from gradfix.analysis.scopes import alias_name, binding_of, bindings_by_scope, visible_bindings
from gradfix.analysis.symbols import (
    External,
    binding_meanings,
    external_calls,
    external_uses,
    listed_exports,
    meanings,
    qualified_name,
)


@per_round()
def imported_names(module: Module) -> dict[ast.alias, str]:
    """The full name that each absolute import asks for. A star import ends in `.*`."""
    found = {alias: alias.name for statement in module.nodes(ast.Import) for alias in statement.names}
    for each in module.nodes(ast.ImportFrom):
        found |= {alias: f"{each.module}.{alias.name}" for alias in each.names if not each.level}
    return found


def is_library_import(module: Module, alias: ast.alias) -> bool:
    """Whether the import is sure to run on today's libraries, and does not mean a file of the project."""
    statement = module.parent(alias)
    source = statement.module if isinstance(statement, ast.ImportFrom) else alias.name
    return not find_import(module, source or "", 0) and not is_fallback(module, alias)


def written_uses(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.Name | ast.Attribute, str]]:
    """Each `library.name`, and each name from a library's star import, outside fallbacks for old releases.

    Names that an import or an assignment binds are left out: those are mended where they are bound.
    """
    for node, name in external_uses(module, wanted):
        if isinstance(node, ast.Attribute):
            is_written = qualified_name(module, node.value) is not None
        else:
            starred = f"{name.rpartition('.')[0]}.*" in imported_names(module).values()
            is_written = starred and not visible_bindings(module, node.id, node)
        if is_written and not is_fallback(module, node):
            yield node, name


def library_calls(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.Call, str]]:
    """Each call of one of these full names, outside fallbacks for old releases."""
    return ((call, name) for call, name in external_calls(module, wanted) if not is_fallback(module, call))


def uses_of_import(module: Module, alias: ast.alias) -> list[ast.Name]:
    binding = binding_of(module, alias)
    return uses_of(module, binding) if binding else []


def is_reexported(module: Module, alias: ast.alias) -> bool:
    """Whether other code may get the imported name from this file."""
    name, binding = alias_name(alias), binding_of(module, alias)
    if not binding or binding.scope is not module.tree:
        return bool(binding and isinstance(binding.scope, ast.ClassDef))
    if module.path.stem == "__init__" or name in (listed_exports(module) or ()):
        return True
    symbols = binding_meanings(module, alias)
    others = [other for other in module.project.modules_mentioning(name) if other is not module]
    return any(
        _gets_indirectly(other, name, each) for other in others for each in symbols if isinstance(each, External)
    )


def _gets_indirectly(module: Module, name: str, symbol: External) -> bool:
    """Whether the file has `name` from one of the project's files, and not from the library."""
    aliases = [each for each in module.nodes(ast.alias) if each.name == name]
    indirect = [each for each in aliases if imported_names(module).get(each) != symbol.name]
    attributes = [each for each in module.attributes(name) if not qualified_name(module, each.value)]
    starred = [each for each in module.names(name) if not visible_bindings(module, name, each)]
    return any(symbol in binding_meanings(module, each) for each in indirect) or any(
        symbol in meanings(module, each) for each in (*attributes, *starred)
    )


def library_mentions(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.AST, str]]:
    """Each import of these names or of anything inside them, and each place that spells one out."""
    for alias, imported in imported_names(module).items():
        if (name := listed_prefix(imported, wanted)) and is_library_import(module, alias):
            yield alias, name
    yield from written_uses(module, wanted)


def listed_prefix(name: str, wanted: Collection[str]) -> str | None:
    """The longest of `name` and its parents that is wanted."""
    while name and name not in wanted:
        name = name.rpartition(".")[0]
    return name or None


def is_unused_import(module: Module, alias: ast.alias) -> bool:
    if alias.name == "*":
        return False
    if "." in alias.name and not alias.asname:
        return not module.attributes(alias.name.split(".")[1])
    return not uses_of_import(module, alias) and not is_reexported(module, alias)


def is_defined_in_project(module: Module, name: str) -> bool:
    """Whether the project has a method or stores an attribute of this name, so that `x.name` may be its own."""
    return _is_defined(module.project, name)


@per_round()
def _is_defined(project: Project, name: str) -> bool:
    definition = re.compile(rf"def\s+{name}\b|\b{name}\s*=[^=]")
    for path in project.mentioning(name):
        if definition.search(project.text(path)) and (module := project.module(path)):
            stored = any(isinstance(each.ctx, ast.Store) for each in module.attributes(name))
            if stored or any(isinstance(scope, ast.ClassDef) for scope in bindings_by_scope(module, name)):
                return True
    return False
