"""Ways in which code that is out of sight can depend on a class."""

import ast
import re
from pathlib import Path

from gradfix.analysis.names import global_meanings, layout, listed_exports
from gradfix.analysis.syntax import Project, Site, per_round

_DECLARES_A_DISTRIBUTION = {
    "setup.py": re.compile(r"\b(packages|py_modules)\b|setup\(\s*\)"),
    "setup.cfg": re.compile(r"^(packages|py_modules)\b", re.MULTILINE),
    "pyproject.toml": re.compile(r"^\[(project|tool\.poetry|tool\.flit\.metadata)\]", re.MULTILINE),
}


def is_exported(cls: Site, is_used: bool) -> bool:
    """Whether an installable package offers the class: it lists it, or holds it in public and has no use for it."""
    module, node = cls
    assert isinstance(node, ast.ClassDef)
    packages = [folder for folder in module.path.parents if folder in layout(cls.project).packages]
    top = packages[-1] if packages else module.path
    if node.name.startswith("_") or module.function_of(node) or not _is_distributed(top):
        return False
    if not is_used or not packages or node.name in (listed_exports(module) or ()):
        return True
    inits = [init for folder in packages if (init := cls.project.module(folder / "__init__.py"))]
    return any(
        cls in global_meanings(init, name)
        for init in inits
        for name in (node.name, *(alias.asname for alias in init.nodes(ast.alias) if alias.asname))
    )


def _is_distributed(top: Path) -> bool:
    """Whether a setup file beside this package or module, or beside its `src` folder, installs it."""
    folder = top.parent.parent if top.parent.name in ("src", "python") else top.parent
    for name, pattern in _DECLARES_A_DISTRIBUTION.items():
        try:
            text = (folder / name).read_text(errors="replace") if (folder / name).is_file() else ""
        except OSError:
            continue
        is_named = top.is_dir() or re.search(rf"""["'\s]{re.escape(top.stem)}["'\s]""", text)
        if pattern.search(text) and is_named:
            return True
    return False


@per_round(on_cycle=False)
def differentiates_twice(project: Project) -> bool:
    modules = project.modules_mentioning("create_graph")
    given = [named.value for module in modules for named in module.nodes(ast.keyword) if named.arg == "create_graph"]
    return any(not isinstance(flag, ast.Constant) or flag.value for flag in given)
