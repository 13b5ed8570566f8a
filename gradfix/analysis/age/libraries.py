"""Where a file spells out a library's name, and who relies on its imports."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from gradfix.analysis.age.compatibility import is_fallback
from gradfix.analysis.names import (
    External,
    binding_meanings,
    external_uses,
    find_import,
    global_meanings,
    listed_exports,
    meanings,
    qualified_name,
    star_imports,
    star_sources,
)
from gradfix.analysis.syntax import (
    Module,
    Project,
    alias_name,
    binding_of,
    bindings_by_scope,
    last_name,
    per_round,
    reaching,
    same_code,
    uses_after,
    visible_bindings,
)

_ALSO_GIVE_COLLECTIONS = {"typing", "typing_extensions", "collections.abc"}


@per_round()
def imported_names(module: Module) -> dict[ast.alias, str]:
    """The full name that each absolute import asks for. A star import ends in `.*`."""
    found = {alias: alias.name for statement in module.nodes(ast.Import) for alias in statement.names}
    for origin in module.nodes(ast.ImportFrom):
        found |= {alias: f"{origin.module}.{alias.name}" for alias in origin.names if not origin.level}
    return found


def is_library_import(module: Module, alias: ast.alias) -> bool:
    """Whether the import is sure to run on today's libraries, and does not mean a file of the project."""
    statement = module.parent(alias)
    source = statement.module if isinstance(statement, ast.ImportFrom) else alias.name
    return not find_import(module, source or "", 0) and not is_fallback(module, alias)


def library_uses(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.Name | ast.Attribute, str]]:
    """Each expression that means one of these full names, unless the file copes with its absence."""
    for node, name in (*external_uses(module, wanted), *_starred_uses(module, wanted)):
        if not is_fallback(module, node) and not _is_provided_for(module, node):
            yield node, name


def _starred_uses(module: Module, wanted: Collection[str]) -> list[tuple[ast.Name, str]]:
    """A name that nothing else explains comes from the file's star import, if only one is of a library.

    The abstract classes of `collections` are in few other libraries, so it may stand beside any but those.
    """
    sources = {star.module for star in star_imports(module) if not star.level and not star_sources(module, star)}
    if "collections" in sources and not sources & _ALSO_GIVE_COLLECTIONS:
        sources = {"collections"}
    if len(sources) != 1:
        return []
    names = {last: name for name in wanted if (last := name.removeprefix(f"{next(iter(sources))}.")) != name}
    unbound = [mention for mention in module.names(*names) if not visible_bindings(module, mention.id, mention)]
    return [(mention, names[mention.id]) for mention in unbound if not meanings(module, mention)]


def _is_provided_for(module: Module, node: ast.Name | ast.Attribute) -> bool:
    """Whether the name's import has a fallback, or the file puts the name back, as in `np.float = float`."""
    if isinstance(node, ast.Name):
        binders = [binding.node for binding in reaching(module, node)]
        return any(isinstance(binder, ast.alias) and is_fallback(module, binder) for binder in binders)
    return any(same_code(store, node) for store in module.stores(node.attr))


def written_uses(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.Name | ast.Attribute, str]]:
    """The uses that spell out `library.name`, or take the name from the library's star import.

    Names that an import or an assignment binds are left out: those are mended where they are bound.
    """
    for node, name in library_uses(module, wanted):
        if isinstance(node, ast.Attribute):
            is_written = qualified_name(module, node.value) is not None
        else:
            starred = f"{name.rpartition('.')[0]}.*" in imported_names(module).values()
            is_written = starred and not visible_bindings(module, node.id, node)
        if is_written:
            yield node, name


def library_calls(module: Module, wanted: Collection[str]) -> Iterator[tuple[ast.Call, str]]:
    """Each call of one of these full names, unless the file copes with its absence."""
    return ((call, name) for node, name in library_uses(module, wanted) if (call := module.call_of(node)))


def is_catalogued(module: Module, node: ast.AST) -> bool:
    """Whether a function is listed or compared, as in a table of handlers, where another would not stand for it."""
    if isinstance(node, ast.alias):
        return any(is_catalogued(module, use) for use in uses_after(module, node))
    parent = module.parent(node)
    if isinstance(parent, ast.Dict):
        return node in parent.keys
    return isinstance(parent, ast.Compare | ast.Set | ast.List | ast.Tuple | ast.Subscript)


def is_reexported(module: Module, alias: ast.alias) -> bool:
    """Whether other code may get the imported name from this file."""
    name, binding = alias_name(alias), binding_of(module, alias)
    if not binding or binding.scope is not module.tree:
        return bool(binding and isinstance(binding.scope, ast.ClassDef))
    if module.path.stem == "__init__" or name in (listed_exports(module) or ()):
        return True
    symbols = [symbol for symbol in binding_meanings(module, alias) if isinstance(symbol, External)]
    others = [other for other in module.project.modules_mentioning(name) if other is not module]
    return any(_gets_indirectly(other, name, symbol) for other in others for symbol in symbols)


def _gets_indirectly(module: Module, name: str, symbol: External) -> bool:
    """Whether the file has `name` from one of the project's files, and not from the library."""
    aliases = [alias for alias in module.nodes(ast.alias) if alias.name == name]
    indirect = [alias for alias in aliases if imported_names(module).get(alias) != symbol.name]
    attributes = [attribute for attribute in module.attributes(name) if not qualified_name(module, attribute.value)]
    starred = [mention for mention in module.names(name) if not visible_bindings(module, name, mention)]
    is_imported = any(symbol in binding_meanings(module, alias) for alias in indirect)
    return is_imported or any(symbol in meanings(module, use) for use in (*attributes, *starred))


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


def is_as_written(module: Module, node: ast.expr) -> bool:
    """Whether a name or attribute stands so on disk, and was not put there by a fix."""
    draft, name = module.project.draft(module.path), last_name(node) or ""
    assert draft.document
    return draft.document.text.startswith(name, draft.offset_on_disk(module.span(node).end - len(name)))


def is_unused_import(module: Module, alias: ast.alias) -> bool:
    if alias.name == "*":
        return False
    if "." in alias.name and not alias.asname:
        return not module.attributes(alias.name.split(".")[1])
    return not uses_after(module, alias) and not is_reexported(module, alias)


def is_defined_in_project(module: Module, name: str) -> bool:
    """Whether the project has a method or stores an attribute of this name, so that `x.name` may be its own."""
    return _is_defined(module.project, name)


@per_round()
def _is_defined(project: Project, name: str) -> bool:
    definition = re.compile(rf"def\s+{name}\b|\b{name}\s*(?:=[^=]|:)|\.{name}\s*[,)\]][\w\s.,)\]]*(?:=[^=]|\bin\b)")
    return any(
        module.stores(name) or any(isinstance(scope, ast.ClassDef) for scope in bindings_by_scope(module, name))
        for module in project.modules_mentioning(name, definition.search)
    )


@per_round(on_cycle=frozenset())
def spelled_names(module: Module) -> frozenset[str]:
    """Every full name that the file may spell through its imports, with its parents. It is a quick first sieve."""
    found = set(imported_names(module).values())
    roots = [
        (alias_name(alias), name if alias.asname or "." not in alias.name else alias_name(alias))
        for alias, name in imported_names(module).items()
    ]
    if stars := star_imports(module):
        words = {node.id for node in module.nodes(ast.Name)}
        found.update(f"{star.module}.{word}" for star in stars if not star.level for word in words)
        names = [node.value for node in module.nodes(ast.Attribute) if isinstance(node.value, ast.Name)]
        owners = {name.id for name in names if _may_be_global(module, name)}
        symbols = [(word, symbol) for word in sorted(owners) for symbol in global_meanings(module, word)]
        roots += [(word, symbol.name) for word, symbol in symbols if isinstance(symbol, External)]
    for word, root in set(roots):
        for node in module.names(word):
            name, parent = root, module.parent(node)
            while isinstance(parent, ast.Attribute):
                name, parent = f"{name}.{parent.attr}", module.parent(parent)
            found.add(name)
    return frozenset[str]().union(*map(_with_parents, found))


def _may_be_global(module: Module, name: ast.Name) -> bool:
    bindings = visible_bindings(module, name.id, name)
    return not bindings or bindings[0].scope is module.tree


@lru_cache(maxsize=4096)
def _with_parents(name: str) -> list[str]:
    return [name.rsplit(".", cut)[0] for cut in range(name.count(".") + 1)]
