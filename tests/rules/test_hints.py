"""How far the quick tests look for a mask: through the project, unless it is maintained or too large to stay parsed."""

import pytest

from gradfix import plan
from gradfix.analysis.syntax import Project

HELPER = "def gap(first, second):\n    return first - second\n"
CALLER = "import torch\n{}\nx = torch.randn(4)\nprint(gap(x > 0, x > 1))\n"
MAINTAINED = [
    ("requirements.txt", "torch>=2\n"),
    ("norms.py", "import torch\nprint(torch.linalg.norm(torch.ones(2)))\n"),
]


def places(project):
    return [(finding.path.name, finding.code) for finding in plan([project.root]).findings]


def write_apart(project):
    project.write(HELPER, "helper.py")
    project.write(CALLER.format("from helper import gap"))


def test_a_mask_is_followed_from_another_file(project):
    write_apart(project)
    assert places(project) == [("helper.py", "GF202")]


@pytest.mark.parametrize(("name", "text"), MAINTAINED)
def test_in_maintained_code_a_mask_is_followed_within_its_file(project, name, text):
    project.write(text, name)
    write_apart(project)
    project.write(CALLER.format(HELPER), "together.py")
    assert places(project) == [("together.py", "GF202")]


def test_in_maintained_code_a_layout_is_followed_within_its_file(project):
    project.write("def flat(x):\n    return (x * 2).view(-1)\n", "helper.py")
    project.write("import torch\nfrom helper import flat\nflat(torch.ones(2, 3).t())\n")
    assert places(project) == [("helper.py", "GF206")]
    project.write("torch>=2\n", "requirements.txt")
    assert places(project) == []


def test_old_idioms_outrank_one_recent_call(project):
    project.write(MAINTAINED[1][1], "norms.py")
    write_apart(project)
    for name in ("train.py", "evaluate.py"):
        project.write("import torch\nfrom torch.autograd import Variable\n", name)
    assert ("helper.py", "GF202") in places(project)


def test_in_a_large_project_a_mask_is_followed_within_its_file(project, monkeypatch):
    monkeypatch.setattr(Project, "is_large", True)
    write_apart(project)
    project.write(CALLER.format(HELPER), "together.py")
    assert places(project) == [("together.py", "GF202")]
