"""A layer imports only the layers before it, and a rule imports no other rule."""

import ast
import importlib
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest
from support import TESTS

from gradfix.codemods import all_rules

PACKAGE = TESTS.parent / "gradfix"
LAYERS = [
    "model",
    "source",
    "analysis",
    "rewrite",
    "codemods",
    "config",
    "engine",
    "output",
    "runtime",
    "cli",
    "command",
]
FOLDERS = [
    "limits", "syntax", "names", "graph", "torch_ops", "values", "age", "gradients", "memory", "functions", "volatile",
]  # fmt: skip
FILES = [path for path in sorted(PACKAGE.rglob("*.py")) if not path.match("gradfix/__*__.py")]
# What is copied into users' projects is text to gradfix, and no layer.
FILES = [path for path in FILES if not path.match("gradfix/port/*")]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level:
            assert "probe" in path.parts, "only the probe, which is loaded under another name, imports relatively"
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_imports_point_to_earlier_layers():
    wrong = [
        (path.name, name)
        for path in FILES
        for name in imports(path)
        if name.startswith("gradfix.") and name != "gradfix.__version__"
        if LAYERS.index(name.split(".")[1]) > LAYERS.index(layer_of(path))
    ]
    assert wrong == []


@pytest.mark.parametrize(
    ("library", "layers"), [("libcst", {"rewrite", "command"}), ("torch", set()), ("numpy", set())]
)
def test_a_library_stays_in_its_layer(library, layers):
    assert {layer_of(path) for path in FILES if any(name.split(".")[0] == library for name in imports(path))} == layers


def analysis_imports(path):
    """Each name that a file takes from the analysis, as its folder and the rest."""
    return [name.split(".")[2:] for name in imports(path) if name.startswith("gradfix.analysis.")]


def folder_of(path):
    return path.relative_to(PACKAGE).parts[1].removesuffix(".py") if layer_of(path) == "analysis" else None


def test_a_folder_of_the_analysis_imports_only_earlier_ones():
    wrong = [
        (path.name, folder)
        for path in FILES
        for folder, *_ in analysis_imports(path)
        if folder_of(path) and FOLDERS.index(folder) > FOLDERS.index(folder_of(path))
    ]
    assert wrong == []


def test_a_folder_of_the_analysis_is_used_through_its_init():
    wrong = [
        (path.name, folder, *rest)
        for path in FILES
        for folder, *rest in analysis_imports(path)
        if folder != folder_of(path) and len(rest) > 1
    ]
    assert wrong == []


def test_the_analysis_has_no_import_cycle():
    """Imports that only annotations need are not counted."""
    needs = {}
    for path in (PACKAGE / "analysis").rglob("*.py"):
        statements = [node for node in ast.parse(path.read_text("utf-8")).body if isinstance(node, ast.ImportFrom)]
        names = [f"{node.module}.{alias.name}" for node in statements for alias in node.names]
        is_file = {name: PACKAGE.parent.joinpath(*name.split(".")).with_suffix(".py").exists() for name in names}
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
        needs[module] = {name if is_file[name] else name.rpartition(".")[0] for name in names}
    assert len(list(TopologicalSorter(needs).static_order())) > len(FOLDERS)


def test_rules_do_not_import_each_other():
    homes = {rule.check.__module__ for rule in all_rules()}
    paths = [PACKAGE.parent / importlib.import_module(home).__file__ for home in homes]
    assert [(path.name, name) for path in paths for name in imports(path) if name.rpartition(".")[0] in homes] == []


def test_checking_a_clean_file_loads_neither_libcst_nor_torch(project):
    project.write((TESTS / "cases/modern/mark_dirty_used_properly/input/main.py").read_bytes())
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gradfix", "check"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "click" in loaded
    assert not loaded & {"libcst", "torch", "multiprocessing"}
