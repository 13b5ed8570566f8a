import json
import os
import pty
import subprocess
import sys

import pytest
from support import gradfix, snapshot

from gradfix import __version__
from gradfix.codemods import all_rules

LEGACY = """
    from torch.autograd import Function

    class Flip(Function):
        def forward(self, x):
            return x * 1.0

        def backward(self, grad):
            return -grad

    y = Flip()(x)
"""
TYPO = "import torch\nx = torch.ones(2)\nx.require_grad = True\n"


@pytest.mark.parametrize("command", [["check"], ["apply"], ["apply", "--diff"], ["apply", "--write"]])
def test_nothing_found_exits_0(command, project):
    project.write("x = 1\n")
    assert gradfix(*command).exit_code == 0


def test_diff_prints_only_the_patch_and_changes_nothing(project):
    before = snapshot(project.write(LEGACY).write("def broken(:\n", "bad.py").root)
    result = gradfix("apply", "--diff")
    assert result.exit_code == 1
    assert "+++ b/main.py" in result.stdout and "GF001" not in result.stdout
    assert "bad.py:1:12: GF001" in result.stderr
    assert snapshot(project.root) == before


def test_write_exits_0_once_nothing_is_left(project):
    project.write(LEGACY)
    result = gradfix("apply", "--write")
    counts, advice = result.stdout.splitlines()
    assert (result.exit_code, counts) == (0, "1 fixed in 1 file, 0 fixable with --unsafe-fixes, 0 need a person.")
    assert "gradfix revive" in advice


def test_what_is_left_is_placed_in_the_written_file(project):
    project.write(LEGACY).write(project.read() + TYPO)
    before = [each["line"] for each in project.findings() if each["fix"] == "unsafe"]
    result = gradfix("apply", "--write")
    assert (before, result.exit_code) == ([13], 1)
    assert "main.py:15:1:" in result.stdout and "    x.require_grad = True\n    ^" in result.stdout
    assert "1 fixable with --unsafe-fixes" in result.stdout


def test_unsafe_fixes_are_made_on_request(project):
    assert "require_grad" in project.write(TYPO).fix().read()
    assert "requires_grad" in project.fix("--unsafe-fixes").read()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["check", "missing.py"], "does not exist"),
        (["check", "--select", "legacy-funtion"], "did you mean 'legacy-function'"),
        (["check", "--from-torch", "old"], "no PyTorch release"),
        (["apply", "--diff", "--write"], "exclude each other"),
        (["explain", "GF999"], "unknown rule"),
    ],
)
def test_bad_usage_exits_2(arguments, complaint, project):
    result = gradfix(*arguments)
    assert result.exit_code == 2
    assert complaint in result.stderr


@pytest.mark.parametrize("selector", ["GF101", "gf101", "GF1", "legacy-function", "GF2,GF101"])
def test_rules_are_chosen_by_code_prefix_or_name(selector, project):
    project.write(LEGACY)
    assert project.codes("--select", selector) == ["GF101"]
    assert project.codes("--ignore", selector) == []


def test_explain():
    assert gradfix("explain", "GF101").stdout.startswith("GF101 legacy-function\n\n")
    assert [line[:5] for line in gradfix("explain").stdout.splitlines()] == [each.code for each in all_rules()]


def test_statistics(project):
    project.write(LEGACY).write(LEGACY, "other.py")
    assert gradfix("check", "--statistics").stdout.splitlines()[1].split() == [
        "2",
        "2",
        "0",
        "0",
        "GF101",
        "legacy-function",
    ]
    assert json.loads(gradfix("check", "--statistics", "--format", "json").stdout)[0]["count"] == 2


def run_module(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "gradfix", *arguments], **options)


def test_python_dash_m():
    assert run_module("--version", capture_output=True, text=True).stdout == f"gradfix {__version__}\n"


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_only_on_a_terminal(variables, coloured, project):
    project.write(LEGACY)
    assert "\x1b" not in gradfix("check").stdout
    screen, terminal = pty.openpty()
    run_module("check", stdout=terminal, env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables})
    os.close(terminal)
    assert (b"\x1b[" in os.read(screen, 4096)) == coloured


@pytest.mark.parametrize("command", ["check", "apply"])
def test_a_closed_pipe_is_quiet(command, project):
    project.write(LEGACY)
    reader, writer = os.pipe()
    os.close(reader)
    assert run_module(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""


def test_diff_gives_its_reasons_and_the_oldest_releases(project):
    project.write(LEGACY).write("import numpy as np\nimport torch\na = np.trapz(y)\nb = torch.ger(u, v)\n", "b.py")
    said = gradfix("apply", "--diff").stderr
    assert "    1  GF101  A Function is written or called in the style" in said
    assert "at least PyTorch 1.7 and NumPy 2.0." in said


def test_a_patch_of_a_folder_above_applies_in_the_root(project, monkeypatch):
    project.write(LEGACY, "src/ops.py").write("", "scripts/run.py")
    monkeypatch.chdir("scripts")
    patch = gradfix("apply", "--diff", "../src").stdout_bytes
    subprocess.run(["git", "apply"], input=patch, cwd=project.root, check=True)
    assert "Flip.apply(x)" in project.read("src/ops.py")


def test_the_quick_exit_keeps_buffered_output_and_the_exit_code(project):
    project.write(LEGACY)
    done = run_module("apply", capture_output=True)
    assert (done.returncode, done.stdout) == (1, gradfix("apply").stdout_bytes)
