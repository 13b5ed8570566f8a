"""The release that code was written for: stated, pinned, suggested, or none."""

import pytest
from support import gradfix

from gradfix.analysis.age import age_of, newest_allowed

WARP = """
    import torch.nn.functional as F
    from torch.autograd import Variable

    def warp(image, grid):
        return F.grid_sample(image, Variable(grid.detach()))
"""


@pytest.mark.parametrize(
    ("line", "release"),
    [
        ("torch==0.3.1", (0, 3)),
        ("torch == 1.0.1.post2  # the last for CUDA 8", (1, 0)),
        ("torch>=0.4,<1.2", (1, 1)),
        ("torch<1", (0, 4)),
        ("torch<1.1.1", (1, 1)),
        ("torch~=0.4.1", (0, 4)),
        ("torch~=1.1", (1, 13)),
        ("  - pytorch=0.4.1=py36_cuda9.0", (0, 4)),
        ("  - pytorch::pytorch 1.1.0", (1, 1)),
        ("    install_requires=['numpy==1.16', 'torch<=1.2.0'],", (1, 2)),
        ('torch = "1.1.0"', (1, 1)),
        ('torch = "==1.1.0"', (1, 1)),
        ("https://example.org/cu80/torch-0.3.1-cp27-cp27mu-linux_x86_64.whl", (0, 3)),
        ("torch>=0.4", None),
        ('torch = "^1.1"', None),
        ("torch", None),
        ("torchvision==0.2.0", None),
        ("pytorch-lightning==0.7.1", None),
        ("efficientnet_pytorch==0.7.1", None),
        ("warpctc-pytorch==0.1", None),
        ("# torch==0.3.1", None),
    ],
)
def test_only_an_upper_bound_is_a_pin(line, release):
    assert newest_allowed(line) == release


def test_the_nearest_pin_counts(project):
    project.write("torch==2.1\n", "requirements.txt").write("torch==0.4.1\n".encode("utf-16"), "old/requirements.txt")
    project.write("import torch\n").write("import torch\n", "old/net/model.py")
    assert age_of(project.module()).release == (2, 1)
    assert age_of(project.module("old/net/model.py")).release == (0, 4)


def test_the_flag_overrides_a_pin(project):
    project.write(WARP).write("torch==1.1.0\n", "requirements.txt")
    assert project.codes("--select", "align-corners", "--from-torch", "1.3") == []


@pytest.mark.parametrize(
    ("source", "release"),
    [
        ("loss.backward(retain_variables=True)", (0, 1)),
        ("x = Variable(x, volatile=True)", (0, 3)),
        ("from torch.autograd import Variable\nloss.item()", (1, 1)),
        ("class Sign(torch.autograd.Function):\n    def forward(self, x):\n        pass", (1, 1)),
        ("class Sign(torch.autograd.Function):\n    @staticmethod\n    def forward(self, x):\n        pass", None),
        ("# x = Variable(x, volatile=True)", None),
        ("from torch.autograd import Variable\ntorch.linalg.norm(x)", None),
    ],
)
def test_old_idioms_suggest_a_release(project, source, release):
    age = age_of(project.write(f"import torch\n{source}\n").module())
    assert (age and age.release) == release
    assert not (age and age.is_stated)


def test_write_names_the_flag_before_it_removes_the_idioms(project):
    result = gradfix("apply", "--write", project.write(WARP).root)
    assert "Variable" not in project.read()
    assert result.exit_code == 1
    assert "pass `--from-torch 0.3` from now on" in result.output
    assert "align_corners=True" in project.fix("--from-torch", "0.3").read()
