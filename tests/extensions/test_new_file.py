"""Where the port goes, and that it travels with the rest of a plan."""

import ast
import subprocess
import sys

import pytest
from support import gradfix, snapshot

from gradfix import plan
from gradfix.codemods.extensions.port import port_text

SCRIPT = "from torch.utils.ffi import create_extension\ncreate_extension('_ext.a', 'a.h', 'a.c').build()\n"


def test_several_scripts_share_one_new_file(project):
    project.write(SCRIPT, "ops/nms/build.py").write(SCRIPT, "ops/roi/align/build.py")
    (new,) = [change for change in plan(["."]).changes if change.is_new]
    assert (new.path, new.before) == (project.root / "ops/torch_ffi_port.py", b"")
    assert project.fix().findings() == []
    assert "'../..'" in project.read("ops/roi/align/build.py")
    assert project.read("ops/torch_ffi_port.py") == port_text()


@pytest.mark.parametrize(
    ("handler", "codes"), [("raise SystemExit('needs 0.4')", ["GF294"]), ("from compat import create_extension", [])]
)
def test_a_guarded_import_is_ported_unless_it_has_a_fallback(project, handler, codes):
    first, second = SCRIPT.splitlines()
    project.write(f"try:\n    {first}\nexcept ImportError:\n    {handler}\n{second}\n", "build.py")
    assert project.codes() == codes


@pytest.mark.parametrize("other", ["torch_ffi_port.py", "torch_ffi_port.py/notes.txt"])
def test_something_else_of_that_name_stops_the_fix(project, other):
    before = snapshot(project.write(SCRIPT, "build.py").write("x = 1\n", other).root)
    (found,) = project.fix().findings()
    assert "move the project's `torch_ffi_port.py`" in found["message"]
    assert snapshot(project.root) == before


def test_git_takes_the_patch(project):
    project.write(SCRIPT, "build.py")
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "apply"], input=gradfix("apply", "--diff").stdout_bytes, check=True)
    assert snapshot(project.root)["torch_ffi_port.py"] == port_text().encode()


def test_no_file_comes_without_its_fix(project):
    project.write(SCRIPT, "build.py").fix("--ignore", "GF294")
    assert list(snapshot(project.root)) == ["build.py"]
    assert project.codes("--ignore", "GF294") == ["GF244"]


def test_a_package_that_the_build_overwrites_is_not_reported(project):
    stale = "from torch.utils.ffi import _wrap_function\nf = _wrap_function(1, 2)\n"
    project.write(SCRIPT, "build.py").write(stale, "_ext/a/__init__.py").write(stale, "_ext/orphan/__init__.py")
    assert [found["path"] for found in project.fix().findings()] == ["_ext/orphan/__init__.py"]


def test_a_row_in_the_projects_copy_covers_a_function(project):
    project.write(SCRIPT, "build.py").write("void f(void) { THFloatTensor_logit(a, b); }", "a.c")
    assert project.fix().codes() == ["GF296"]
    project.write(port_text() + 'tensor_row("logit", "rt")\n', "torch_ffi_port.py")
    assert project.codes() == []


def test_the_joined_module_needs_only_torch_and_defines_no_name_twice():
    tree = ast.parse(port_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    packages = {getattr(node, "module", node.names[0].name).partition(".")[0] for node in imports}
    assert packages - sys.stdlib_module_names == {"torch", "setuptools"}
    names = [getattr(node, "name", None) or ast.unparse(node).partition(" =")[0] for node in tree.body]
    assert len(names) == len(set(names))
