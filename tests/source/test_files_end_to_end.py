"""The command line on files as they really are."""

import codecs
import itertools
import json
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import gradfix, snapshot

FUNCTION = '''\
from torch.autograd import Function


class Scale(Function):
    """NOTE"""

    def __init__(self, factor):
        self.factor = factor

    def forward(self, x):
        return x * self.factor  # NOTE

    def backward(self, grad):
        return grad * self.factor
'''
CALLER = """\
def run(x):
    label = "NOTE"; y = Scale(2)(x)
    print label, y
    return y
"""
CLEAN = f"{FUNCTION}\n\n{CALLER}"
FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "cookie": lambda text: ("# coding: koi8-r\n" + text.replace("NOTE", "да")).encode("koi8-r"),
    "latin-1": lambda text: text.replace("NOTE", "résumé").encode("latin-1"),
    "gbk": lambda text: text.replace("NOTE", "模型").encode("gbk"),
    "utf-8": lambda text: text.replace("NOTE", "é模😀\u2028\x85").encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "two spaces": lambda text: text.replace("    ", "  ").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "trailing blank lines": lambda text: (text + "\n  \n\n").encode(),
    "form feeds": lambda text: text.replace("\nclass", "\f\nclass").replace("\ndef", "\n\fdef").encode(),
}
KILLER = """
import itertools, os, signal, sys
from gradfix.cli import main

real, counter = os.replace, itertools.count(1)

def replace(*args):
    real(*args)
    if next(counter) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

os.replace = replace
main(["apply", "--write"])
"""


def fixed(project, data, name="main.py"):
    """What `--write` makes of a file, after checking that `git apply` makes the same of the patch."""
    project.write(data, name)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=gradfix("apply").stdout_bytes, check=True)
    patched = (project.root / name).read_bytes()
    project.write(data, name).fix()
    assert (project.root / name).read_bytes() == patched
    return patched


def notebook(*sources):
    outputs = [{"output_type": "stream", "text": ["Scale(2)(x) é\n"]}]
    cells = [{"cell_type": "code", "outputs": outputs, "source": each.rstrip().splitlines(True)} for each in sources]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1, ensure_ascii=False).encode()


def write_three_files(project):
    project.write(FUNCTION, "ops.py")
    for name in ("main.py", "zoo/train.py"):
        project.write(f"from ops import Scale\n\n\n{CALLER}", name)


@pytest.fixture
def clean_result(project):
    result = project.write(CLEAN).fix().read()
    assert "y = Scale.apply(x, 2)\n    print(label, y)\n" in result
    (project.root / "main.py").unlink()
    return result


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_result_in_that_form(project, clean_result, form):
    assert fixed(project, FORMS[form](CLEAN)) == FORMS[form](clean_result)


def test_untouched_lines_keep_their_mixed_ends(project, clean_result):
    lines = [line + end for line, end in zip(CLEAN.splitlines(), itertools.cycle(["\n", "\r\n"]))]
    result = fixed(project, "".join(lines).encode()).decode()
    assert result.replace("\r", "") == clean_result
    kept = {line for line in lines if line.strip() and line.rstrip() in clean_result.splitlines()}
    assert kept <= set(result.splitlines(keepends=True))


@pytest.mark.parametrize("name", ["my models/a b.py", "模型/é.py"])
def test_unusual_paths(project, clean_result, name):
    assert fixed(project, CLEAN.encode(), name).decode() == clean_result


def test_findings_are_placed_in_the_file_on_disk(project):
    old = "def f((a, b)):\n    if a:\n\treturn 'é', `b`, Scale(2)(a)\n"
    project.write(codecs.BOM_UTF8 + f"{FUNCTION}{old}{CALLER}".replace("\n", "\r\n").encode())
    places = {(each["line"], each["column"]) for each in project.findings() if each["code"] == "GF301"}
    assert places == {(15, 7), (17, 1), (17, 14), (20, 5)}


def test_a_class_in_one_cell_and_its_calls_in_others(project, clean_result):
    function, caller = clean_result.split("\n\n\ndef ")
    others = ["%matplotlib inline\n!echo Scale(2)(x)", "%%bash\nScale(2)(x)"]
    before = notebook(*others, FUNCTION, f"%%time\n{CALLER}", "%time y = Scale(3)(x)")
    after = notebook(*others, function, f"%%time\ndef {caller}", "%time y = Scale.apply(x, 3)")
    assert fixed(project, before, "book.ipynb") == after


def test_a_notebook_calls_a_class_of_a_module(project):
    project.write(FUNCTION, "ops.py").write(notebook("from ops import Scale", "Scale(2)(x)"), "book.ipynb").fix()
    assert project.read("book.ipynb").encode() == notebook("from ops import Scale", "Scale.apply(x, 2)")


def test_a_new_block_ends_with_its_cell(project):
    start = "import torch\nfrom torch.autograd import Variable\nnet = torch.nn.Linear(3, 3)"
    cells = notebook(start, "y = net(Variable(torch.ones(3), volatile=True))", "z = net(y)")
    project.write(cells, "book.ipynb").fix("--select", "volatile-flag")
    _, first, second = ("".join(cell["source"]) for cell in json.loads(project.read("book.ipynb"))["cells"])
    assert first == "with torch.no_grad():\n    y = net(Variable(torch.ones(3)))"
    assert second == "with torch.no_grad():\n    z = net(y)"


def test_a_finding_in_a_notebook_names_cell_and_line(project):
    [finding] = project.write(notebook("a = 1", "%%time\n!ls\nb = `a`"), "book.ipynb").findings()
    assert (finding["cell"], finding["line"], finding["column"]) == (2, 3, 5)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        pytest.param("big.py", b"x = 1\n" * 1_000_000, "5 MB", id="large"),
        pytest.param("sum.py", b"x = " + b" + ".join([b"a"] * 20_000), "nested", id="sum"),
        pytest.param("deep.py", b"x = " + b"[" * 5000 + b"]" * 5000, "nested", id="brackets"),
        ("binary.py", b"\x7fELF\0", "binary"),
        ("broken.ipynb", b'{"cells": [', "JSON"),
        ("new.py", b"lazy import json\n", "newer"),
        ("old.py", b"print 1\nx = 1 +\n", "syntax error: invalid syntax"),
    ],
)
def test_an_unreadable_file_is_one_finding_and_the_run_goes_on(project, name, content, cause):
    project.write(content, name).write("print 1\n").fix()
    [finding] = project.findings()
    assert (finding["path"], finding["code"], finding["fix"]) == (name, "GF001", "manual")
    assert cause in finding["message"]
    assert snapshot(project.root) == {name: content, "main.py": b"print(1)\n"}


@pytest.mark.parametrize("command", [["check"], ["apply", "--write"]])
def test_control_characters_do_not_reach_the_terminal(project, command):
    project.write(b"x = $ '\x1b]0;title\x07 \xc2\x9b'\n", "a\x1b[2J\r.py")
    output = gradfix(*command).output
    assert "GF001" in output
    assert output.replace("\n", "").isprintable()


def test_an_ignored_file_is_read_only_when_named(project):
    project.write("old.py\n", ".gitignore").write("print 1\n", "old.py")
    assert project.codes() == []
    assert project.codes("old.py") == ["GF301"]


def test_a_failed_write_exits_with_2_and_changes_nothing(project, monkeypatch):
    write_three_files(project)
    before, real = snapshot(project.root), os.replace

    def replace(source, target):
        if str(target).endswith("train.py"):
            raise PermissionError(13, "Permission denied")
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    result = gradfix("apply", "--write")
    assert result.exit_code == 2
    assert "train.py: Permission denied" in result.stderr
    assert snapshot(project.root) == before


@pytest.mark.parametrize("renames", [1, 2, 3, 4])
def test_running_again_after_a_kill_gives_the_uninterrupted_tree(project, renames):
    write_three_files(project)
    before, expected = snapshot(project.root), snapshot(project.fix().root)
    assert all(before[name] != expected[name] for name in before)
    write_three_files(project)
    assert subprocess.run([sys.executable, "-c", KILLER, str(renames)]).returncode == -signal.SIGKILL
    assert all(snapshot(project.root)[name] in (before[name], expected[name]) for name in before)
    assert gradfix("apply", "--write").exit_code == 0
    assert snapshot(project.root) == expected


@pytest.mark.parametrize("name", ["main.py", "book.ipynb"])
@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_mutated_files_never_cause_a_traceback(project, name, data):
    content = bytearray(CLEAN.encode() if name == "main.py" else notebook(FUNCTION, "!ls", CALLER))
    pieces = st.sampled_from([b"", b"\n", b"\r", b"\t", b"\\", b"(", b"%", b"self", b","]) | st.binary(max_size=2)
    for start, length, new in data.draw(st.lists(st.tuples(st.integers(0, len(content)), st.integers(0, 9), pieces))):
        content[start : start + length] = new
    project.write(bytes(content), name)
    assert gradfix("apply", "--diff").exit_code in (0, 1)


def test_a_file_that_needs_its_encoding_to_parse_is_told_to_name_it(project):
    (finding,) = project.write("s = '模型乗'\n".encode("gbk")).findings()
    assert finding["code"] == "GF001" and "# coding: gbk" in finding["message"]
    assert "U+10FF" not in finding["message"]


@pytest.mark.parametrize(("name", "target"), [("use.py", "use.py"), ("lib", "")])
def test_a_link_out_of_the_project_is_named_and_written_only_if_given(project, tmp_path_factory, name, target):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "use.py").write_text(source := "import numpy as np\nx = np.float(1)\n")
    (project.root / name).symlink_to(outside / target)
    assert [(found["path"], found["code"]) for found in project.write(CLEAN).fix().findings()] == [(name, "GF001")]
    assert (outside / "use.py").read_text() == source
    assert "Scale(2)(x)" in project.read()
    assert gradfix("apply", "--write", ".", name).exit_code == 0
    assert "np.float" not in (outside / "use.py").read_text()


def test_a_caller_that_may_be_tracked_though_ignored_goes_on_working(project):
    project.write(CLEAN).write("from main import Scale\ny = Scale(2)(x)\n", "use.py").write("use.py", ".gitignore")
    assert "Scale(2)(x)" in project.fix().read()


@pytest.mark.parametrize(("source", "call"), [("Scale(3)(x)", "Scale(2)(x)"), ("x = 1", "Scale.apply(x, 2)")])
def test_an_unreadable_file_keeps_a_function_callable_if_it_may_call_it(project, source, call):
    assert call in project.write(CLEAN).write(source.encode("utf-16"), "wide.py").fix().read()
