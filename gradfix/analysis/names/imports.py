"""Which of the project's files an import means. Many imports work only through `sys.path`, so suffixes decide."""

import ast
import operator
import sys
from collections import defaultdict
from itertools import groupby, takewhile
from pathlib import Path

from gradfix.analysis.syntax import Module, Project, per_module, per_round, per_run, walk

LIBRARIES = frozenset({"torch", "torchvision", "functorch", "numpy", "scipy", "six"})


class Layout:
    """The project's importable files and folders. A location is a path without `.py` or `/__init__.py`."""

    def __init__(self, project: Project) -> None:
        self.files: dict[Path, Path] = {}
        self.packages: set[Path] = set()
        self.locations: set[Path] = set()
        for path in project.paths:
            if path.suffix != ".py":
                continue
            if path.stem == "__init__":
                self.packages.add(path.parent)
                self.files[path.parent] = path
            else:
                self.files.setdefault(path.with_suffix(""), path)
        for location in self.files:
            while location not in self.locations and location != project.root.parent:
                self.locations.add(location)
                location = location.parent
        self.by_name: dict[str, list[Path]] = defaultdict(list)
        for location in sorted(self.locations, key=str):
            self.by_name[location.name].append(location)


@per_run
def layout(project: Project) -> Layout:
    return Layout(project)


@per_round()
def find_import(module: Module, dotted: str, level: int) -> list[tuple[Path, ...]]:
    """The locations that an import may mean, nearest first, in groups that are equally likely."""
    parts = tuple(part for part in dotted.split(".") if part not in ("", "__init__"))
    if not level and parts and parts[0] in LIBRARIES:
        return []
    files = layout(module.project)
    if level or not parts:
        folders = module.path.parents
        location = folders[min(level or 1, len(folders)) - 1].joinpath(*parts)
        return [(location,)] if location in files.locations else []
    candidates = [path for path in files.by_name.get(parts[-1], ()) if path.parts[-len(parts) :] == parts]
    ranked = sorted(
        (rank, location)
        for location in candidates
        if location != module.path.with_suffix("") and (rank := _rank(module, location, parts)) is not None
    )
    return [tuple(location for _, location in group) for _, group in groupby(ranked, key=lambda pair: pair[0])]


def _rank(module: Module, location: Path, parts: tuple[str, ...]) -> tuple[int, int] | None:
    """Lower is nearer. None if the import cannot mean this location."""
    files, root, here = layout(module.project), location.parents[len(parts) - 1], module.path.parent
    if parts[0] in sys.stdlib_module_names:
        beside_script = root == here and here not in files.packages
        return (0, 0) if beside_script and root / parts[0] in files.files else None
    distance = len(here.parts) - sum(takewhile(bool, map(operator.eq, here.parts, root.parts)))
    if root.name in _added_to_sys_path(module):
        return (0, 0) if distance <= 1 else (1, distance)
    if here.is_relative_to(root):
        # Within a package, the file may be run as a script or be imported from the folder above the package.
        top = here
        while top in files.packages and top != top.parent:
            top = top.parent
        return (0, 0) if root in (here, top) else (1, distance)
    return (2 + distance, root in files.packages)


@per_module
def _added_to_sys_path(module: Module) -> frozenset[str]:
    """The folder names that the file adds to `sys.path`, itself or by importing a neighbour such as `_init_paths`."""
    names = [alias.name for statement in module.nodes(ast.Import) for alias in statement.names if "path" in alias.name]
    files = [layout(module.project).files.get(module.path.parent / name) for name in names]
    neighbours = filter(None, map(module.project.module, filter(None, files)))
    return frozenset().union(*map(_spelled_folders, (module, *neighbours)))


def _spelled_folders(module: Module) -> frozenset[str]:
    if "sys.path" not in module.text:
        return frozenset()
    statements = {module.statement_of(node) for node in module.attributes("path") if module.source(node) == "sys.path"}
    constants = [node.value for statement in statements for node in walk(statement) if isinstance(node, ast.Constant)]
    return frozenset(Path(constant).name for constant in constants if isinstance(constant, str))
