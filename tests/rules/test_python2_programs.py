"""Python 2 programs give the same results after one run of every rule."""

import json
import shutil
import subprocess
import sys

import pytest
from support import TESTS

# What each golden case's `before/main.py` printed on Python 2.7.18, with PyTorch 1.0.1.
ON_PYTHON2 = {
    "lost-builtin/renamed-and-written-out": [[1, 3, 5], 24, ["text", "whole", "2.5"], 2, 4, "aCAFÉ", 12],
    "moved-module/renamed": ["line", [1, 2], 3, [[0, 5], [1, 6]], [["a", "c"], ["b", None]], [1], "/pa%20bab", 7],
    "dict-method/dictionaries": [[["conv", 1], ["head", 2]], [1, 2], 3, ["conv"], 2, True, ["conv", "head"]],
    "lazy-result/python2": [
        [1, 2, [0, 1, 2, 3]],
        [[1, 2], 1, [["a", 1]]],
        [["a", "b"], [3.0, 6.0], False, [9, 0, 1], 3, [1, 2, 3]],
        ["12", True],
    ],
    "iterator-next/iterators": [2, 5, 7, 7, 3],
    "old-special-method/python2": [[2, 1, 0], [4, 2, 0], [0, 1]],
    "print-statement/parses": "epoch 1\na b\n\nloss: 0.5\n1 of 2\n\n",
    "implicit-relative-import/package": [[2, 3, 3, 4, 18, "."], 100, 4],
    "python2-division/sizes": [[1, 3, 4], [3, 8.0, [1, 2], [0, 0]], [[4, 2], [2, 1], [1, 1]]],
    "python2-division/silent": [
        [[2.0, 2.0, 2.0, 2.0, 2.0], [0.5, 0.5, 0.5, 0.5, 0.5], 3, 2.0, 0.25],
        [1.5, 1.5, 1.5, 1, 4],
    ],
    "python2-division/no-caller-in-sight": [[2, 3, 4, 5, 0.25], [2, 3, 4, 5, 0.25], [2, 6, 4, 18.0, -4, [1.0, 4.0]]],
    "python2-round/sizes": [[5, 4, 3], [3], 3, -1],
    "sort-comparison/comparisons": [["ccc", "bb", "a"], ["ccc", "bb", "a"], ["a", "bb", "ccc"]],
    "pickle-text-file/text-mode": [1, 2],
}


def copy_case(project, case):
    shutil.copytree(TESTS / "golden" / case / "before", project.root, dirs_exist_ok=True)
    return project


def python(*args):
    return subprocess.run([sys.executable, "-B", *args], check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("case", [each for each in ON_PYTHON2 if "division" not in each])
def test_plain_programs_print_what_they_did(case, project):
    copy_case(project, case).fix()
    assert json.loads(python("main.py")) == ON_PYTHON2[case]


@pytest.mark.torch
@pytest.mark.parametrize("case", [each for each in ON_PYTHON2 if "division" in each])
def test_divisions_give_their_old_numbers(case, project):
    assert copy_case(project, case).fix().run() == ON_PYTHON2[case]


def test_a_file_that_is_imported_still_runs_as_a_script(project):
    copy_case(project, "implicit-relative-import/package").fix()
    assert python("nets/tool.py") == python("-m", "nets.tool") == "4\n"


def write_package_with_bare_import(project, importer):
    project.write("from nets.block import RATE\nprint(RATE)\n").write("", "nets/__init__.py")
    project.write("from rates import RATE\n", "nets/block.py").write("RATE = 1 / 2\n", "nets/rates.py")
    return project.write("from rates import RATE\n", f"nets/{importer}.py")


@pytest.mark.parametrize("importer", ["block", "__init__"])
def test_a_bare_import_is_repaired_but_does_not_decide_a_division(project, importer):
    write_package_with_bare_import(project, importer).fix()
    assert python("main.py") == "0.5\n"


def test_a_bare_import_that_the_path_may_serve_stays(project):
    write_package_with_bare_import(project, "block").write("import sys\nsys.path.append('nets')\n", "paths.py")
    assert project.fix().read("nets/block.py") == "from rates import RATE\n"


def test_the_removed_clock_is_replaced(project):
    project.write("import time\nprint(time.clock() > 0)\n").fix()
    assert python("main.py") == "True\n"


def test_evidence_outlasts_the_fixes_that_erase_it(project):
    project.write("import cPickle\nfrom nets import report\n")
    project.write("", "nets/__init__.py").write("", "nets/settings.py")
    project.write("import settings\n\nshare = len(__name__) / 2\nfor step in xrange(2): pass\n", "nets/report.py")
    assert project.fix().read("nets/report.py").startswith("from . import settings\n\nshare = len(__name__) // 2\n")


@pytest.mark.parametrize(
    ("files", "is_python2"),
    [
        ({"train.py": "import model\nprint 'start'\n"}, True),
        ({"train.py": "import model\nsteps = xrange(3)\n"}, True),
        ({"a.py": "print 'a'\n", "b.py": "import cPickle\n"}, True),
        ({"stray.py": "print 'old'\n"}, False),
        ({"vendor/a.py": "print 'a'\n", "vendor/b.py": "import cPickle\n"}, False),
        ({"old.py": "import model\nprint 'old'\n", "new.py": "import model\nname = f'{model}'\n"}, False),
        ({"train.py": "import model\ntry:\n    import cPickle\nexcept ImportError:\n    pass\n"}, False),
        ({"train.py": "import model\nfrom six.moves import xrange\nsteps = xrange(3)\n"}, False),
        ({"train.py": "import model\nbatch = batch.cuda(async=True)\n"}, False),
    ],
)
def test_which_projects_show_python2(project, files, is_python2):
    project.write("share = len(__name__) / 2\n", "model.py")
    for name, source in files.items():
        project.write(source, name)
    assert ("GF310" in project.codes("--select", "GF301,GF310")) == is_python2


OLD_SCRIPT, NEW_SCRIPT = "import model\nprint 'old'\n", "import model\nprint(model.share)\n"
LEFTOVER = NEW_SCRIPT + "def plot():\n    return xrange(3)\n"


@pytest.mark.parametrize(
    ("files", "fix"),
    [
        ({"old.py": OLD_SCRIPT}, "safe"),
        ({"old.py": OLD_SCRIPT, "new.py": NEW_SCRIPT}, "unsafe"),
        ({"a.py": OLD_SCRIPT, "b.py": OLD_SCRIPT, "new.py": NEW_SCRIPT}, "unsafe"),
        ({"old.py": OLD_SCRIPT, "new.py": NEW_SCRIPT, "README.md": "Needs Python 2.7."}, "safe"),
        ({"new.py": LEFTOVER}, "unsafe"),
        ({"new.py": LEFTOVER + "plot()\n"}, "safe"),
        ({"new.py": LEFTOVER + "if verbose:\n    plot()\n"}, "unsafe"),
        ({"new.py": "#!/usr/bin/env python2\n" + LEFTOVER}, "safe"),
        ({"new.py": LEFTOVER, "README.md": "Python 2 is no longer supported."}, "unsafe"),
        ({"new.py": LEFTOVER, "README.md": "Runs on Python 2.7 or 3.6."}, "unsafe"),
        ({"new.py": NEW_SCRIPT, "README.md": "* python==2.7"}, "unsafe"),
        ({"README.rst": "Python2.7", "setup.cfg": "[x]\nc = Programming Language :: Python :: 2.7"}, "safe"),
        ({"new.py": LEFTOVER, "environment.yml": "dependencies:\n  - python=2.7"}, "safe"),
    ],
)
def test_the_evidence_is_weighed_for_the_project(project, files, fix):
    project.write("share = len(__name__) / 2\n", "model.py")
    for name, source in files.items():
        project.write(source, name)
    assert [found["fix"] for found in project.findings("--select", "GF301,GF310") if found["code"] == "GF310"] == [fix]
