"""The release that code was written for: stated, pinned, suggested, or none."""

import os
import subprocess

import pytest
from support import gradfix

from gradfix.analysis.age import age_of, bounds_of
from gradfix.analysis.age.newer_calls import INTRODUCED

WARP = """
    import torch.nn.functional as F
    from torch.autograd import Variable

    def warp(image, grid):
        return F.grid_sample(image, Variable(grid.detach()))
"""


POETRY = "[tool.poetry.dependencies]\n"


def bounds(project, files, library="torch"):
    for name, text in files.items():
        project.write(text, name)
    return bounds_of(project.write("import torch\n").module(), library)[:2]


@pytest.mark.parametrize(
    ("line", "release"),
    [
        ("torch==0.3.1", (0, 3)),
        ("Torch[cuda] == 1.0.1.post2  # the last for CUDA 8", (1, 0)),
        ("torch==1.1.0+cu92 --hash=sha256:00", (1, 1)),
        ("torch==1.2.0+cu92 -f https://example.org/wheels", (1, 2)),
        ("torch==1.1.0 ; sys_platform == 'linux'", (1, 1)),
        ("torch>=0.4,<1.2", (1, 1)),
        ("torch<1", (0, 4)),
        ("torch<1.1.1", (1, 1)),
        ("torch~=0.4.1", (0, 4)),
        ("torch~=1.1", (1, 13)),
        ("torch==1.*", (1, 13)),
        ("pytorch=0.4.1=py36_cuda9.0", (0, 4)),
        ("https://example.org/cu80/torch-0.3.1-cp27-cp27mu-linux_x86_64.whl", (0, 3)),
        ("torch>=0.4", None),
        ("torch!=1.1.0", None),
        ("torch", None),
        ("torch==1.4.0; python_version < '3.7'\ntorch; python_version >= '3.7'", None),
        ("torchvision==0.2.0", None),
        ("pytorch-lightning==0.7.1", None),
        ("efficientnet_pytorch==0.7.1", None),
        ("warpctc-pytorch==0.1", None),
        ("# torch==0.3.1", None),
        ("torch==what", None),
        ("-r requirements.txt\n-r missing.txt", None),
    ],
)
def test_only_an_upper_bound_is_a_pin(project, line, release):
    assert bounds(project, {"requirements.txt": line})[1] == release


@pytest.mark.parametrize(
    ("files", "release"),
    [
        ({"Requirements.TXT": b"\xef\xbb\xbftorch==1.1.0\r\n"}, (1, 1)),
        ({"requirements.txt": "-r deps/base.txt", "deps/base.txt": "torch==1.1.0"}, (1, 1)),
        ({"requirements/base.txt": "torch==1.1.0"}, (1, 1)),
        ({"environment.yml": "dependencies:\n  - pytorch::pytorch 1.1.0"}, (1, 1)),
        ({"environment.yml": "dependencies:\n  - pip:\n    - torch==0.4.1"}, (0, 4)),
        ({"setup.py": "NEEDS = ['six']\nNEEDS.append('torch<=1.2.0')\nsetup(install_requires=NEEDS)"}, (1, 2)),
        ({"setup.py": "print 'old'\nsetup(install_requires=['torch==0.3.1'])"}, (0, 3)),
        ({"setup.py": "warn('torch<1.6')\nsetup(install_requires=['torch'])"}, None),
        ({"setup.py": "setup(install_requires=['torch'], extras_require={'old': ['torch==1.1']})"}, None),
        ({"setup.py": "setup(install_requires=['torch>=0.4'])", "requirements.txt": "torch==1.1.0"}, (1, 1)),
        ({"setup.py": "setup(install_requires=['torch>=2'])", "requirements.txt": "torch==1.1.0"}, None),
        ({"requirements.txt": "torch", "requirements-paper.txt": "torch==1.1.0"}, None),
        ({"requirements.txt": "six", "requirements-gpu.txt": "torch==1.1.0"}, (1, 1)),
        ({"setup.cfg": "[options]\ninstall_requires =\n    six\n    torch==1.1.0"}, (1, 1)),
        ({"setup.py": "setup(**{'install_requires': ['torch==1.1.0']})"}, (1, 1)),
        ({"setup.py": "setup(install_requires=list(open('deps.txt')))", "deps.txt": "torch==1.1.0"}, (1, 1)),
        ({"pyproject.toml": '[tool.poetry.group.main.dependencies]\ntorch = "1.1.0"'}, (1, 1)),
        ({"setup.py": "if __name__ == '__main__': setup(install_requires=['torch', 'torch==1.1.0'])"}, (1, 1)),
        ({"setup.py": "def needs():\n    return ['torch==1.1.0']\nsetup(install_requires=needs())"}, (1, 1)),
        ({"setup.py": "def needs():\n    warn('torch<1.6')\n    return []\nsetup(install_requires=needs())"}, None),
        ({"setup.py": "setup(install_requires=['torch>=1.2'])", "requirements/minimum.txt": "torch==1.2.0"}, None),
        ({"setup.py": "setup(extras_require={'paper': ['torch==1.1.0'], 'torch': ['torch']})"}, None),
        ({"setup.cfg": "[options]\ninstall_requires = file: deps.txt", "deps.txt": "torch==1.1.0"}, (1, 1)),
        ({"pyproject.toml": '[tool.setuptools.dynamic]\ndependencies.file = "a"', "a": "torch==1.1.0"}, (1, 1)),
        ({"environment.yml": 'dependencies:\n  - pip:\n    - "torch==0.4.1"'}, (0, 4)),
        ({"setup.cfg": "install_requires = torch==1.1.0"}, None),
        ({"Pipfile": '[packages]\ntorch = {version = "==1.1.0"}'}, (1, 1)),
        ({"pyproject.toml": '[project]\ndependencies = ["torch==1.1.0"]'}, (1, 1)),
        ({"pyproject.toml": '[project]\ndescription = "torch==1.1.0"'}, None),
        ({"pyproject.toml": "project = 3"}, None),
        ({"pyproject.toml": POETRY + 'torch = "1.1.0"'}, (1, 1)),
        ({"pyproject.toml": POETRY + 'torch = "^0.4.1"'}, (0, 4)),
        ({"pyproject.toml": POETRY + 'torch = "^1.1"'}, (1, 13)),
        ({"pyproject.toml": POETRY + 'torch = "~1.1"'}, (1, 1)),
        ({"pyproject.toml": POETRY + 'torch = "*"'}, None),
        ({"pyproject.toml": POETRY + 'torch = "1.4.0 || >=2.0"'}, None),
        ({"pyproject.toml": POETRY + 'torch = [{version = "1.1.0"}, {version = ">=1.0 <1.3"}]'}, (1, 2)),
    ],
)
def test_each_kind_of_file_is_read(project, files, release):
    assert bounds(project, files)[1] == release


@pytest.mark.parametrize(
    ("files", "is_stated"),
    [
        ({"requirements.txt": "torch==1.4.0; python_version < '3.6'"}, False),
        ({"requirements.txt": "torch==1.4.0; sys_platform == 'win32'"}, False),
        ({"requirements.txt": "six", "requirements-paper.txt": "torch==1.4.0"}, False),
        ({"setup.py": "setup(extras_require={'paper': ['torch==1.4.0']})"}, False),
        ({"setup.py": "setup(extras_require={'torch': ['torch==1.4.0']})"}, False),
        ({"setup.py": "setup(install_requires=['torch==1.4.0'] if OLD else [])"}, False),
        ({"requirements.txt": "torch==1.4.0; python_version >= '3.5'"}, True),
        ({"pyproject.toml": '[tool.poetry.group.main.dependencies]\ntorch = "1.4.0"'}, True),
        ({"setup.py": "setup(install_requires=['torch==1.4.0' if NEW else 'torch==1.2.0'])"}, True),
        ({"requirements.txt": "-r requirements-paper.txt", "requirements-paper.txt": "torch==1.4.0"}, True),
        ({"requirements-paper.txt": "torch==1.4.0", "README.md": "Requires PyTorch 1.4."}, True),
    ],
)
def test_a_pin_that_a_plain_install_ignores_only_gives_reports(project, files, is_stated):
    for name, text in files.items():
        project.write(text, name)
    project.write("import torch\nhalves = (torch.tensor([1, 2, 3]) / 2).tolist()\n")
    assert [(found["code"], found["fix"] == "safe") for found in project.findings()] == [("GF207", is_stated)]


def test_the_lower_bound_is_the_oldest_that_is_named(project):
    files = {"setup.py": "setup(install_requires=['numpy>=1.21'])", "requirements.txt": "NumPy==2.1.0"}
    assert bounds(project, files, "numpy") == ((1, 21), (2, 1))


@pytest.mark.parametrize(
    ("source", "is_stated"),
    [
        ("torch.no_grad()", True),
        ("torch.inference_mode()", False),
        ("from torch.cuda import amp\namp.autocast()", False),
        ("x.div(2, rounding_mode='floor')", False),
        ("from torch.linalg import norm", False),
        ("torch.ones(2).clip(0, 1)", False),
        ("array.clip(0, 1)", True),
        ("torch.ones(2, 2).permute(1, 0)", True),
        ("torch.sort(x, stable=True)", False),
        ("# torch.inference_mode()", True),
        ("if hasattr(torch, 'compile'):\n    torch.compile(f)", True),
    ],
)
def test_a_call_that_the_pinned_release_lacks_outranks_the_pin(project, source, is_stated):
    project.write("torch==1.4.0", "requirements.txt").write(f"import torch\n{source}\n")
    assert age_of(project.module()).is_stated == is_stated


@pytest.mark.torch
def test_the_names_that_date_code_exist(project):
    project.write(f"import json, torch, torch.fx\nprint(json.dumps(len([{', '.join(INTRODUCED)}])))")
    assert project.run() == len(INTRODUCED)


def test_the_nearest_pin_counts(project):
    project.write("torch==2.1\n", "requirements.txt").write("torch==0.4.1\n".encode("utf-16"), "old/requirements.txt")
    project.write("import torch\n").write("import torch\n", "old/net/model.py")
    assert age_of(project.module()).release == (2, 1)
    assert age_of(project.module("old/net/model.py")).release == (0, 4)


@pytest.mark.parametrize(("source", "is_stated"), [("import old.model", False), ("import os", True)])
def test_a_newer_project_outranks_the_pin_of_a_folder_that_it_imports(project, source, is_stated):
    project.write("torch>=2.1", "requirements.txt").write("torch==0.4.1", "old/requirements.txt")
    project.write(source).write("import torch\n", "old/model.py")
    assert age_of(project.module("old/model.py")).is_stated == is_stated


@pytest.mark.parametrize(
    ("name", "text", "is_stated"),
    [
        ("README.md", "Use PyTorch 2.1 to avoid trouble with recent cards.", False),
        ("README.md", "It crashes on PyTorch 2.1.", True),
        ("uv.lock", '[[package]]\nname = "torch"\nversion = "2.5.1"\n', False),
        ("poetry.lock", '[[package]]\nname = "torch"\nversion = "1.4.0"\n', True),
        ("uv.lock", '[[package]]\nname = "torchmetrics"\nversion = "1.8.0"\n', True),
        ("Dockerfile", "FROM pytorch/pytorch:2.3.0-cuda12.1-cudnn8-runtime\n", False),
        ("Dockerfile.gpu", "RUN pip install torch==1.13.1\n", False),
        ("Dockerfile", "FROM pytorch/pytorch:1.4-cuda10.1-cudnn7-runtime\n", True),
    ],
)
def test_a_newer_environment_outranks_a_pin(project, name, text, is_stated):
    project.write("import torch\n").write("torch==1.4.0", "requirements.txt").write(text, name)
    assert age_of(project.module()).is_stated == is_stated


@pytest.mark.parametrize(("release", "fixes"), [("0.4", ["unsafe"]), ("1.0", ["safe"])])
def test_the_release_in_which_arange_changed_settles_no_quotient(project, release, fixes):
    project.write("import torch\nhalves = torch.arange(0, 3) / 2\n")
    assert [finding["fix"] for finding in project.findings("--select", "GF207", "--from-torch", release)] == fixes


def test_the_flag_overrides_a_pin(project):
    project.write(WARP).write("torch==1.1.0\n", "requirements.txt")
    assert project.codes("--select", "align-corners", "--from-torch", "1.4") == []


@pytest.mark.parametrize(
    ("source", "release"),
    [
        ("loss.backward(retain_variables=True)", (0, 1)),
        ("x = Variable(x, volatile=True)", (0, 3)),
        ("from torch.autograd import Variable\nloss.item()", (1, 1)),
        ("class Sign(torch.autograd.Function):\n    def forward(self, x):\n        pass", (1, 1)),
        ("class Sign(torch.autograd.Function):\n    @staticmethod\n    def forward(self, x):\n        pass", None),
        ("# x = Variable(x, volatile=True)", None),
        ("'''Once:\nx = Variable(x, volatile=True)'''", None),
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
    assert "pass `--from-torch 0.3` to have them fixed" in result.output
    assert "align_corners=True" in project.fix("--from-torch", "0.3").read()


def commit(project, day):
    moment = f"{day}T12:00:00Z"
    environment = {**os.environ, "GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Work"]):
        subprocess.run(["git", *command], cwd=project.root, env=environment, check=True)


@pytest.mark.parametrize(
    ("text", "release"),
    [
        ("## Requirements\n* Python 3.6\n* PyTorch 0.3.1", (0, 3)),
        ("Install [PyTorch](http://pytorch.org/v1.9) v0.4.0.", (0, 4)),
        ("The code was tested with pytorch 0.4 and 1.0.", (1, 0)),
        ("pip install torch==1.1.0 torchvision==0.3.0", (1, 1)),
        ("This tutorial requires PyTorch 1.0.", (1, 0)),
        ("Avoid PyTorch 1.0.", None),
        ("PyTorch >= 0.4", None),
        ("PyTorch 0.4+", None),
        ("PyTorch 1.0 or later", None),
        ("PyTorch 0.3 is not supported.", None),
        ("PyTorch 1.4 fails with a segmentation fault.", None),
        ("The checkpoints come from PyTorch 0.4.1.", None),
        ("It was written for PyTorch 0.4.", None),
        ("PyTorch 0.3.1\n\nUpdate: ported to PyTorch 1.5.", None),
        ("torchvision 0.2.1", None),
        ("PyTorch 2.1", None),
        ("## Requirements\nUbuntu 16.04, PyTorch 0.4.1, numpy", (0, 4)),
    ],
)
def test_the_readme_names_the_release(project, text, release):
    age = age_of(project.write(text, "README.md").write("import torch\n").module())
    assert (age and age.release, bool(age and age.is_stated)) == (release, bool(release))


@pytest.mark.parametrize(
    "text",
    [
        'My code for the book "Deep Learning with PyTorch 1.0".',
        "The weights are saved in the format of PyTorch 1.4.",
        "## History\n- 2019-03: PyTorch 1.0\n- 2024-05: tidy up",
    ],
)
def test_a_release_that_is_named_in_passing_only_gives_reports(project, text):
    project.write(text, "README.md").write("import torch\nhalves = (torch.tensor([1, 2, 3]) / 2).tolist()\n")
    assert [(found["code"], found["fix"]) for found in project.findings()] == [("GF207", "manual")]


def test_old_idioms_put_the_code_no_earlier_than_it_requires(project):
    project.write("import torch\nx = Variable(x, volatile=True)\n")
    assert age_of(project.module()).release == (0, 3)
    assert age_of(project.write("torch>=1.1\n", "requirements.txt").module()).release == (1, 1)


def test_newer_calls_outrank_the_readme(project):
    project.write("Needs PyTorch 0.3.", "README.md").write(WARP + "    torch.no_grad()\n    import torch\n")
    assert [finding["fix"] for finding in project.findings("--select", "GF209")] == ["manual"]


@pytest.mark.parametrize(
    ("day", "fixes"), [("2019-11-01", ["safe"]), ("2020-02-01", ["manual"]), ("2024-01-01", ["manual"])]
)
def test_the_last_commit_bounds_the_release(project, day, fixes):
    commit(project.write(WARP), day)
    commit(project.write("Archived.", "README.md"), "2025-01-01")
    assert [finding["fix"] for finding in project.findings("--select", "GF209")] == fixes


def test_the_history_puts_the_code_no_earlier_than_it_requires(project):
    source = "from torch.autograd import Variable\ntotal = Variable(x).sum(1, keepdim=True)\n"
    commit(project.write(source), "2017-06-01")
    age = age_of(project.module())
    assert (age.oldest, age.release) == ((0, 2), (0, 2))


def test_the_history_does_not_date_a_file_that_it_lacks(project):
    commit(project.write(WARP), "2019-11-01")
    found = project.write(WARP, "new.py").findings("--select", "GF209")
    assert {finding["path"]: finding["fix"] for finding in found} == {"main.py": "safe", "new.py": "manual"}


def test_the_summary_says_what_told_the_age(project):
    commit(project.write(WARP), "2018-01-02")
    assert "PyTorch 0.3 or older, since it was last committed on 2018-01-02" in gradfix("check").stdout
    project.write("Requires PyTorch 0.2.", "README.md")
    assert "PyTorch 0.2, which the README names" in gradfix("check").stdout
    assert "is taken to be" not in gradfix("check", "--from-torch", "1.0").stdout
    assert "gradfix revive" in gradfix("apply", "--write").stdout


def test_a_bound_does_not_make_a_count_a_tensor(project):
    """It was a Python number in 0.3, which the idioms suggest and the date allows."""
    source = "import torch\nfrom torch.autograd import Variable\nshare = torch.LongTensor([1, 2]).sum() / 2\n"
    commit(project.write(source), "2019-06-01")
    assert project.codes("--select", "GF207") == []


@pytest.mark.parametrize(
    ("source", "code"),
    [(WARP, "GF209"), ("def half(n):\n    return len(n) / 2\n\ndef unused():\n    return xrange(3)\n", "GF310")],
)
def test_what_a_write_leaves_is_listed_by_the_next_check(project, source, code):
    left = gradfix("apply", "--write", project.write(source).root).stdout
    assert code in left and code in project.codes()
    assert project.fix().read().count("# gradfix: looked like") == 1


def test_no_age_is_recorded_where_nothing_would_be_lost(project):
    project.write(WARP.replace("F.grid_sample(image, ", "F.relu(image + "))
    assert "gradfix" not in project.fix().read()
