"""GF309."""

import ast
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from gradfix.analysis.age import (
    Loaded,
    can_only_mean_sibling,
    changes_path,
    handles_both,
    is_old,
    loading,
    may_define,
    ran_on_python2,
    shows_python2,
    shows_python3,
    sibling,
)
from gradfix.analysis.names import LIBRARIES, global_meanings, layout
from gradfix.analysis.syntax import Module, Project, Site, alias_name, unused_name, uses_after
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import string
from gradfix.rewrite.relative import branch_on_package, make_relative
from gradfix.rewrite.statements import replace_statement

_Import = ast.Import | ast.ImportFrom


@rule("GF309", "implicit-relative-import", triggers=("import",))
def implicit_relative_import(module: Module) -> Iterator[Diagnostic]:
    """A file in a package imports its neighbour by bare name, which only Python 2 looks for there.

    Python 3 raises `ImportError`, or takes another module of the same name without a word. The import gets its leading
    dot. A file that is also run as a script keeps both forms, under `if __package__:`.

    The rule works only where the source shows Python 2, if only by an import that nothing else could serve. It leaves
    alone a file that is only run as a script, a file with `from __future__ import absolute_import`, and an import whose
    neighbour lacks the names that are used, such as `import logging` beside the package's own `logging.py`.

    Given `layers/block.py`:

    ```python
    def leaky(x):
        return x.clamp(min=0)
    ```

    Before, in `layers/__init__.py`:

    ```python
    import block
    from block import leaky
    ```

    After:

    ```python
    from . import block
    from .block import leaky
    ```
    """
    if module.path.parent not in layout(module.project).packages:
        return
    statements: list[_Import] = [*module.nodes(ast.Import), *module.nodes(ast.ImportFrom)]
    if not shows_python2(module):
        statements = _failing_imports(module)
    ways = loading(module.project).get(module.path, Loaded(0)) if statements else Loaded(0)
    if Loaded.IN_PACKAGE not in ways:
        return
    found = {neighbour: names for neighbour in statements if (names := _implicit_names(module, neighbour))}
    found = {item: names for item, names in found.items() if not _has_both_forms(module, item)}
    for statement, implicit in found.items():
        name = next(iter(implicit.values())).relative_to(module.path.parent).parts[0]
        message = f"Python 3 does not look for `{name}` in this package without a relative import"
        if Loaded.ALONE in ways:
            edits = _both_forms(module, statement, found)
        elif isinstance(statement, ast.ImportFrom):
            edits = make_relative(module, statement)
        else:
            edits = replace_statement(module, statement, *_relative_statements(module, statement, implicit))
        if edits:
            is_safe = ran_on_python2(module) or not _may_be_served(module, name)
            yield Diagnostic(statement, f"{message}.", Fix.safe(edits) if is_safe else Fix.unsafe(edits))
        else:
            yield Diagnostic(statement, f"{message}; give the import a line of its own and run gradfix again.")


def _may_be_served(module: Module, name: str) -> bool:
    """Whether the bare import may work today, through another module of that name or through `sys.path`."""
    is_shared = name in sys.stdlib_module_names or name in LIBRARIES or len(layout(module.project).by_name[name]) > 1
    return is_shared or (_path_is_changed(module.project) and not is_old(module))


def _path_is_changed(project: Project) -> bool:
    return any(map(changes_path, project.modules_mentioning("sys", lambda text: "sys.path" in text)))


def _failing_imports(module: Module) -> list[_Import]:
    """The imports that only Python 2 could serve, which are a sign of it in themselves."""
    found: list[_Import] = [
        statement for statement in module.nodes(ast.ImportFrom) if can_only_mean_sibling(module, statement)
    ]
    if not found or shows_python3(module):
        return []
    project = module.project
    if _path_is_changed(project):
        return []
    return found if loading(project).get(module.path) == Loaded.IN_PACKAGE else []


def _implicit_names(module: Module, statement: _Import) -> dict[ast.alias, Path]:
    """The aliases that Python 2 took from beside the file, each with its module's location."""
    found = {}
    for alias in statement.names:
        if isinstance(statement, ast.ImportFrom):
            location = None if statement.level else sibling(module, statement.module or "")
            used = [imported.name for imported in statement.names]
        else:
            location = sibling(module, alias.name)
            uses = uses_after(module, alias) if location and (alias.asname or "." not in alias.name) else []
            used = [name for use in uses if (name := module.attribute_of(use))]
        # One missing name may be a slip in code that never runs.
        if location and (not used or any(may_define(module.project, location, name) for name in used)):
            found[alias] = location
    return found


def _has_both_forms(module: Module, statement: _Import) -> bool:
    attempt = module.enclosing(statement, ast.Try)
    if not attempt:
        return handles_both(module, statement)
    # `except ImportError: pass` would hide the failure, so only a second import counts.
    return any(isinstance(node, _Import) for handler in attempt.handlers for node in ast.walk(handler)) or any(
        isinstance(above, ast.If) and "__package__" in ast.unparse(above.test) for above in module.ancestors(statement)
    )


def _both_forms(module: Module, statement: _Import, found: dict[_Import, dict[ast.alias, Path]]) -> list[Edit]:
    """Imports that follow one another share one `if __package__:`."""
    runs = [list(run) for _, run in groupby(module.block_of(statement), key=found.__contains__)]
    run = [member for member in next(item for item in runs if statement in item) if isinstance(member, _Import)]
    relative = [line for neighbour in run for line in _relative_statements(module, neighbour, found[neighbour])]
    return branch_on_package(module, run, relative)


def _relative_statements(module: Module, statement: _Import, implicit: dict[ast.alias, Path]) -> list[str]:
    if isinstance(statement, ast.ImportFrom):
        return [f"from .{statement.module} import {', '.join(map(ast.unparse, statement.names))}"]
    others = ", ".join(ast.unparse(alias) for alias in statement.names if alias not in implicit)
    return [f"import {others}"] * bool(others) + [line for alias in implicit for line in _relative_form(module, alias)]


def _relative_form(module: Module, alias: ast.alias) -> list[str]:
    """The statements that bind what `import alias` bound."""
    local, first = alias_name(alias), alias.name.partition(".")[0]
    if alias.asname or alias.name == first:
        return _binding(module, alias.name, local)
    # `import a.b` binds `a`, and loads `a.b`.
    loader = unused_name(module, f"_{alias.name.replace('.', '_')}")
    return [*_binding(module, first, local), *_binding(module, alias.name, loader)]


def _binding(module: Module, dotted: str, local: str) -> list[str]:
    package, _, name = dotted.rpartition(".")
    if _is_hidden(module, module.path.parent.joinpath(*dotted.split("."))):
        return ["import importlib", f"{local} = importlib.import_module({string(module, '.' + dotted)}, __package__)"]
    return [f"from .{package} import {name}" + f" as {local}" * (local != name)]


def _is_hidden(module: Module, location: Path) -> bool:
    """After `from .resnet import resnet` in `__init__.py`, `from . import resnet` gives the function."""
    path = layout(module.project).files.get(location.parent)
    package = module.project.module(path) if path and path != module.path else None
    return bool(package and any(isinstance(symbol, Site) for symbol in global_meanings(package, location.name)))
