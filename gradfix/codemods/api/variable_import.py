"""GF221: the import of `Variable`, once nothing uses it."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.names import (
    External,
    Package,
    binding_meanings,
    find_import,
    layout,
    meanings,
    star_imports,
    star_sources,
)
from gradfix.analysis.syntax import Module, Project, alias_name, per_round, visible_bindings
from gradfix.analysis.volatile import VARIABLE
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.imports import remove_import


@rule("GF221", "variable-import", triggers=("Variable", "autograd"), turn=Turn.AFTER_FIXES)
def variable_import(module: Module) -> Iterator[Diagnostic]:
    """`Variable` is still imported after the repairs have removed its last use.

    Before, with `--select GF220,GF221`:

    ```python
    import torch
    from torch.autograd import Variable

    noise = Variable(torch.randn(8, 2))
    ```

    After:

    ```python
    import torch

    noise = torch.randn(8, 2)
    ```

    The import stays if another file takes the name from this one, also by a star import; if `__all__`, a doctest or
    another string may use it; and in an `__init__.py` or a notebook. One that was unused already is left alone.
    """
    original = module.project.draft(module.path).as_found().text
    if original.count("Variable") <= module.text.count("Variable") and "Variable as" not in original:
        return
    if module.path.suffix.lower() == ".ipynb" or module.path.name == "__init__.py":
        return
    for alias in module.nodes(ast.alias):
        name = alias_name(alias)
        if name == "torch" or not alias.name.endswith(("Variable", "autograd")) or module.names(name):
            continue
        is_ours = binding_meanings(module, alias) in ((External(VARIABLE),), (External("torch.autograd"),))
        was_used = len(_word(name).findall(original)) > len(_word(name).findall(module.text))
        if is_ours and was_used and not _is_needed_unseen(module, alias):
            yield Diagnostic(alias, f"`{name}` is no longer used.", Fix.safe(remove_import(module, alias)))


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b{name}\b")


def _is_needed_unseen(module: Module, alias: ast.alias) -> bool:
    name = alias_name(alias)
    # In a `try`, the import may be a test of whether PyTorch is there.
    if isinstance(module.parent(module.parent(alias)), ast.Try) or module in _lenders(module.project, name):
        return True
    for node in module.nodes(ast.Constant):
        if isinstance(node.value, str) and _word(name).search(node.value):
            is_prose = isinstance(module.parent(node), ast.Expr) and ">>>" not in node.value
            if not is_prose and (node.value == name or any(name + sign in node.value for sign in "(.]")):
                return True
    return False


@per_round(on_cycle=frozenset())
def _lenders(project: Project, name: str) -> frozenset[Module]:
    """The files from which another file may take the name."""
    found: list[Module] = []
    for path in project.mentioning(name):
        if module := project.module(path):
            found += _borrowed_from(module, name)
        else:
            text = project.text(path)
            found += [
                lender for lender in project.modules_mentioning(name) if _word(re.escape(lender.path.stem)).search(text)
            ]
    for module in found:
        found += [source for source in _starred(module) if source not in found]
    return frozenset(found)


def _starred(module: Module) -> list[Module]:
    return [source for statement in star_imports(module) for source in star_sources(module, statement)]


def _borrowed_from(module: Module, name: str) -> list[Module]:
    owners = [meaning for node in module.attributes(name) for meaning in meanings(module, node.value)]
    locations = [owner.location for owner in owners if isinstance(owner, Package)]
    for statement in module.nodes(ast.ImportFrom):
        if any(alias.name == name for alias in statement.names):
            locations += [
                location for group in find_import(module, statement.module or "", statement.level) for location in group
            ]
    files = layout(module.project).files
    found = [
        source for location in locations if location in files and (source := module.project.module(files[location]))
    ]
    if star_imports(module) and any(not visible_bindings(module, name, use) for use in module.names(name)):
        found += _starred(module)
    return found
