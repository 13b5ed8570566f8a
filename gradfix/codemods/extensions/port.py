"""The module that a project gets in place of `torch.utils.ffi`: its text, its place, and how a script reaches it."""

import ast
import functools
import os
import re
from collections import defaultdict
from pathlib import Path

from gradfix.analysis.age import imported_names, is_library_import, listed_prefix
from gradfix.analysis.syntax import Module, Project, code_statements
from gradfix.model import MANUAL, Change, Edit, Fix, Safety
from gradfix.rewrite.code import string
from gradfix.source.discovery import PORT

FFI = "torch.utils.ffi"
_PARTS = Path(__file__).parents[2] / "port"
_ORDER = ("building", "tools", "entries", "headers", "memory", "arguments", "calls", "operations")
_INTRODUCTION = '''"""Builds and loads C extensions that were written for `torch.utils.ffi`, with their C unchanged.

gradfix added this file, and it is now the project's own. It needs PyTorch 2.1 or later and a C compiler.
A missing TH function can be added as a `tensor_row`. The CUDA path has been compiled, never run: check its numbers.
"""

from __future__ import annotations
'''


@functools.cache
def port_text() -> str:
    """The files of `gradfix/port/` as one module."""
    plain: set[str] = set()
    named: dict[str, set[str]] = defaultdict(set)
    sections = []
    for part in _ORDER:
        text = (_PARTS / f"{part}.py").read_text(encoding="utf-8")
        tree = ast.parse(text)
        imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        for node in imports:
            if isinstance(node, ast.Import):
                plain.add(ast.unparse(node))
            elif node.module and not node.module.startswith(("gradfix", "__future__")):
                named[node.module].update(alias.name for alias in node.names)
        body = "\n".join(text.splitlines()[imports[-1].end_lineno :]).strip("\n")
        sections.append(_section(ast.get_docstring(tree) or "", body))
    sources = {path.name: path.read_text(encoding="utf-8") for path in sorted(_PARTS.glob("*.[ch]"))}
    texts = "".join(f"\n\nC_FILES[\"{name}\"] = r'''{text}'''" for name, text in sources.items())
    sections.append(_section("The C side.", "C_FILES = {}" + texts))
    lines = sorted(plain - {"import torch"})
    lines += [f"from {source} import {', '.join(sorted(names))}" for source, names in sorted(named.items())]
    return "\n\n\n".join(["\n".join([_INTRODUCTION, *lines, "", "import torch"]), *sections]) + "\n"


def _section(title: str, body: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in ["-" * 118, *title.splitlines()]) + f"\n\n{body}"


def ffi_imports(module: Module) -> list[ast.alias]:
    """The imports of `create_extension` or its module, unless the file does nothing with it or has a fallback."""
    if not module.mentions("create_extension") and not any(
        alias.name == "create_extension" and alias.asname for alias in module.nodes(ast.alias)
    ):
        return []
    wanted = (FFI, f"{FFI}.create_extension", f"{FFI}.*")
    aliases = [alias for alias, name in imported_names(module).items() if name in wanted]
    return [alias for alias in aliases if is_library_import(module, alias) or _only_complains(module, alias)]


def _only_complains(module: Module, alias: ast.alias) -> bool:
    """Whether the `try` around the import has no other way to build."""
    handlers = [
        handler for above in module.ancestors(alias) if isinstance(above, ast.Try) for handler in above.handlers
    ]
    statements = [statement for handler in handlers for statement in handler.body]
    is_helpless = all(isinstance(statement, ast.Raise | ast.Expr | ast.Pass) for statement in statements)
    names = [*imported_names(module).values(), *(node.attr for node in module.attributes("cpp_extension"))]
    return bool(statements) and is_helpless and not any("cpp_extension" in name for name in names)


def is_build_script(module: Module) -> bool:
    """Whether it is ported already or not."""
    is_ported = any(listed_prefix(name, [PORT]) for name in imported_names(module).values())
    return bool(ffi_imports(module)) or (is_ported and "create_extension" in module.text)


def build_scripts(project: Project) -> list[Module]:
    return [module for module in project.modules_mentioning("create_extension") if is_build_script(module)]


def is_left_to_the_port(module: Module, node: ast.AST) -> bool:
    """Whether a mention of `torch.utils.ffi` is in a build script, or in a package that one overwrites."""
    if module.project.is_ignored(module.path, "GF294"):
        return False
    if imports := ffi_imports(module):
        return node in imports or not isinstance(node, ast.alias)
    folder = module.path.parent
    return module.path.name == "__init__.py" and any(
        folder.is_relative_to(script.path.parent)
        and folder != script.path.parent
        and re.search(rf"""["'.]{re.escape(folder.name)}["']""", script.text)
        for script in build_scripts(module.project)
    )


def port_path(module: Module) -> Path:
    """One that the project has above this file, or else a place that all its build scripts share."""
    project = module.project
    for folder in module.path.parents:
        if folder.is_relative_to(project.root) and os.path.lexists(folder / f"{PORT}.py"):
            return folder / f"{PORT}.py"
    users = {module.path, *(script.path for script in build_scripts(project))}
    users.update(
        path for word in ("cffi_modules", PORT) for path in project.mentioning(word) if path.name == "setup.py"
    )
    return Path(os.path.commonpath([path.parent for path in users if path in project.targets]), f"{PORT}.py")


def way_to_port(module: Module, before: ast.stmt) -> list[str]:
    """The statements that let the file import the port, unless it lies in the folder that Python searches anyway."""
    here, there = module.path.parent, port_path(module).parent
    if here == there and not (here / "__init__.py").exists():
        return []
    earlier = [
        node for node in code_statements(module.tree) if isinstance(node, ast.Import) and node.lineno < before.lineno
    ]
    imported = {alias.name.partition(".")[0] for node in earlier for alias in node.names if not alias.asname}
    folder = "os.path.dirname(os.path.abspath(__file__))"
    if here != there:
        folder = f"os.path.join({folder}, {string(module, Path(os.path.relpath(there, here)).as_posix())})"
    return [*(f"import {name}" for name in ("os", "sys") if name not in imported), f"sys.path.append({folder})"]


def is_name_taken(module: Module) -> bool:
    """Whether something that is not the port lies where the port should."""
    path = port_path(module)
    return os.path.lexists(path) and not (path.is_file() and b"def create_extension" in path.read_bytes())


def with_port(module: Module, edits: list[Edit]) -> Fix:
    if is_name_taken(module):
        return MANUAL
    path = port_path(module)
    new_files = () if path.exists() else (Change(path, b"", port_text().encode(), is_new=True),)
    return Fix(Safety.SAFE, tuple(edits), new_files)
