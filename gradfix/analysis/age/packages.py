"""How each file is loaded: as part of a package, where Python 2 looked for siblings first, or on its own."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Flag, auto
from pathlib import Path

from gradfix.analysis.age.python2_guards import futures
from gradfix.analysis.names import find_import, layout, star_imports
from gradfix.analysis.syntax import Module, Project, bindings_in, last_name, per_run


class Loaded(Flag):
    IN_PACKAGE = auto()
    ALONE = auto()


@dataclass(frozen=True, slots=True)
class Link:
    """One file imports another. `how` is None for a bare sibling, which is loaded in the same way as its importer.

    The import `is_sure` to run if it stands at the top of the file.
    """

    importer: Path
    imported: Path
    how: Loaded | None
    is_sure: bool = True


def sibling(module: Module, dotted: str) -> Path | None:
    """The location beside the file that Python 2 would import for this name, if the file is in a package."""
    files, here = layout(module.project), module.path.parent
    if here not in files.packages or module.path.suffix != ".py":
        return None
    first, location = here / dotted.partition(".")[0], here.joinpath(*dotted.split("."))
    if first == module.path.with_suffix("") or "absolute_import" in futures(module):
        return None
    is_built = first not in files.files or first in files.packages
    if location in files.files or (is_built and location.with_suffix(".pyx").is_file()):
        return location if first in files.files or first == location else None
    # What `torch.utils.ffi` builds is seldom committed, and Cython may give a module another name than its source.
    return location if first in files.packages and (first.name == "_ext" or any(first.glob("*.pyx"))) else None


def changes_path(module: Module) -> bool:
    """Whether the file touches `sys.path`, which may let it import anything by its bare name."""
    return any(last_name(node.value) == "sys" for node in module.attributes("path"))


def may_define(project: Project, location: Path, name: str) -> bool:
    """Whether the module or package at `location` may have an attribute `name`."""
    files = layout(project)
    module = project.module(files.files[location]) if location in files.files else None
    if not module or name == "*" or name.startswith("__") or star_imports(module) or module.names("globals", "exec"):
        return True
    is_submodule = location in files.packages and (location / name in files.locations or not module.tree.body)
    return is_submodule or bool(bindings_in(module, module.tree, name))


@per_run
def import_links(project: Project) -> tuple[Link, ...]:
    modules = filter(None, map(project.module, project.paths))
    return tuple(dict.fromkeys(link for module in modules for link in _links(module)))


def _links(module: Module) -> Iterator[Link]:
    imports: list[tuple[ast.stmt, str, int, list[str]]] = [
        *((node, alias.name, 0, []) for node in module.nodes(ast.Import) for alias in node.names),
        *((node, node.module or "", node.level, [a.name for a in node.names]) for node in module.nodes(ast.ImportFrom)),
    ]
    for statement, dotted, level, names in imports:
        is_sure = module.parent(statement) is module.tree
        yield from (replace(link, is_sure=is_sure) for link in _links_of_import(module, dotted, level, names))


def _links_of_import(module: Module, dotted: str, level: int, names: list[str]) -> Iterator[Link]:
    files = layout(module.project).files
    beside = None if level else sibling(module, dotted)
    for location in [beside] if beside else next(iter(find_import(module, dotted, level)), ()):
        inner = [*list(location.parents)[: dotted.count(".")], *(location / name for name in names)]
        yield from (Link(module.path, files[part], Loaded.IN_PACKAGE) for part in inner if part in files)
        if location in files:
            is_bare = not level and "." not in dotted and files[location].stem != "__init__"
            how = Loaded.IN_PACKAGE if not is_bare else None if beside else Loaded.ALONE
            yield Link(module.path, files[location], how)


@per_run
def loading(project: Project) -> dict[Path, Loaded]:
    """The ways in which each file of a package is, or is likely to be, loaded."""
    links, packages = import_links(project), layout(project).packages
    imported = {edge.imported for edge in links}
    ways: dict[Path, Loaded] = defaultdict(lambda: Loaded(0))
    for link in links:
        ways[link.imported] |= link.how or Loaded(0)
    members = [module for path in project.paths if path.parent in packages and (module := project.module(path))]
    for module in members:
        ways[module.path] |= _own_way(module, module.path in imported)
    _spread_to_siblings(ways, links)
    by_folder: dict[Path, Loaded] = defaultdict(lambda: Loaded(0))
    for path, way in ways.items():
        by_folder[path.parent] |= way
    for module in members:
        if not ways[module.path] and module.path not in imported:
            ways[module.path] = _likely_way(by_folder[module.path.parent], module.path.parent == project.root)
    _spread_to_siblings(ways, links)
    return dict(ways)


def _own_way(module: Module, is_imported: bool) -> Loaded:
    body = module.tree.body
    if module.path.stem == "__init__":
        return Loaded.IN_PACKAGE if body else Loaded(0)
    if any(isinstance(part, ast.ImportFrom) and part.level for part in body):
        return Loaded.IN_PACKAGE
    return Loaded.ALONE if is_script(module, is_imported) else Loaded(0)


def is_script(module: Module, is_imported: bool) -> bool:
    has_main = any(isinstance(module.parent(name), ast.Compare) for name in module.names("__name__"))
    return has_main or (not is_imported and any(map(_does_work, module.tree.body)))


def _does_work(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return last_name(statement.value.func) not in ("append", "insert", "use", "filterwarnings")
    return isinstance(statement, ast.For | ast.While | ast.With)


def _likely_way(neighbours: Loaded, is_root: bool) -> Loaded:
    """A library file that nothing in the project imports is loaded as the files around it are."""
    return neighbours or (Loaded.ALONE if is_root else Loaded.IN_PACKAGE | Loaded.ALONE)


def _spread_to_siblings(ways: dict[Path, Loaded], links: tuple[Link, ...]) -> None:
    bare = [edge for edge in links if edge.how is None]
    while behind := [edge for edge in bare if ways[edge.importer] not in ways[edge.imported]]:
        for link in behind:
            ways[link.imported] |= ways[link.importer]
