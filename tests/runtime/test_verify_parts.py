"""The parts of `verify` that need no PyTorch: the mirror, revisions and tolerances."""

import base64
import math
import struct

import pytest
from runtime_support import commit
from support import gradfix, snapshot

from gradfix.runtime import revision
from gradfix.runtime.child import Script
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.observations import Line
from gradfix.runtime.tensors import Tolerance

TOLERANCE = Tolerance(rtol=1e-4, atol=1e-8)


@pytest.fixture
def mirrored(project, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    return lambda: Mirror.build(project.root, scratch / "tree", scratch)


def tensor(*numbers, shape=None):
    packed = base64.b64encode(struct.pack(f"<{len(numbers)}d", *numbers)).decode()
    return {"shape": shape or [len(numbers)], "numbers": packed}


def test_the_mirror_copies_sources_and_links_the_rest(project, mirrored):
    project.write("", "src/ops.py").write("", "src/table.bin").write("", "src/__pycache__/ops.pyc")
    for number in range(1001):
        project.write("", f"src/images/{number}.png")
    (project.root / "alias").symlink_to(project.root / "src")
    before = snapshot(project.root)

    mirror = mirrored()
    mirror.write(project.root / "src" / "ops.py", b"new")

    links = {path.name: path.is_symlink() for path in (mirror.root / "src").iterdir()}
    assert links == {"ops.py": False, "table.bin": True, "images": True}
    assert (mirror.root / "alias" / "ops.py").read_text() == "new"
    mirror.write(project.root / "src" / "images" / "0.png", b"new")
    assert snapshot(project.root) == before


def test_lines_are_reported_as_they_are_on_disk(project, mirrored):
    project.write("import old\nimport torch\nclass F:\n    def backward(self):\n        pass\n", "ops.py")
    mirror, path = mirrored(), project.root / "ops.py"
    mirror.write(path, b"import torch\nclass F:\n    @staticmethod\n    def backward(ctx):\n        pass\n")

    lines = [mirror.on_disk(Line(mirror.twin(path), number)) for number in (1, 3, 5)]

    assert lines == [Line(path, 2), Line(path, 4), Line(path, 5)]


def test_a_revision_is_restored_in_the_mirror_alone(project, mirrored, tmp_path_factory):
    commit(project.write("old", "ops.py").write("old", "gone/layers.py").write("old", "settings.yaml").root)
    (project.root / "gone" / "layers.py").unlink()
    (project.root / "gone").rmdir()
    (project.root / "ops.py").unlink()
    commit(project.write("new", "ops/__init__.py").write("new", "settings.yaml").write("new", "check.py").root)
    project.write("new", "untracked.py")
    before, mirror = snapshot(project.root), mirrored()

    commit_id = revision.resolve(project.root, "HEAD~1")
    revision.restore(mirror, commit_id, project.root / "check.py", tmp_path_factory.mktemp("index"))

    old = dict.fromkeys(["ops.py", "gone/layers.py", "settings.yaml"], b"old")
    assert snapshot(mirror.root) == {**old, "check.py": b"new", "untracked.py": b"new"}
    assert snapshot(project.root) == before


@pytest.mark.parametrize("name", ["no-such-branch", "--all", ""])
def test_a_bad_revision_is_exit_2(project, name):
    commit(project.write("").root)
    result = gradfix("verify", f"--base={name}", "--", "main.py")
    assert result.exit_code == 2 and f"no such revision: {name}" in result.stderr


def test_the_project_is_found_from_the_working_directory_or_the_script(tmp_path, monkeypatch):
    for name in ("plain/ops.py", "plain/tools/train.py", "marked/setup.py", "marked/train.py", "empty/notes.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for cwd, script, expected in [
        ("plain", "tools/train.py", "plain"),
        ("plain", "../marked/train.py", "plain"),
        ("plain/tools", "../ops.py", "plain"),
        (".", "marked/train.py", "marked"),
        ("empty", "../marked/train.py", "marked"),
    ]:
        monkeypatch.chdir(tmp_path / cwd)
        assert Script((script,), "python").project == tmp_path / expected, (cwd, script)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (tensor(1.0, 2.0), tensor(1.00001, 2.0)),
        (tensor(5.0, 1e-7, 5.0), tensor(5.0, -1e-7, 5.0)),
        (tensor(math.nan, math.inf, 1.0), tensor(math.nan, math.inf, 1.00001)),
        (tensor(0.0, 0.0), None),
        (tensor(1.0, 2.0, shape=[2, 1]), tensor(1.0, 2.0)),
    ],
    ids=["rounding", "cancellation", "not-finite", "missing-gradient", "kept-dimension"],
)
def test_tensors_that_count_as_equal(before, after):
    assert TOLERANCE.mismatch(before, after) is None


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (tensor(1e-5), tensor(1.01e-5)),
        (tensor(1e6, 1.0, 1.0), tensor(1e6, 1.01, 1.0)),
        (tensor(1.0), tensor(math.nan)),
        (tensor(math.inf), tensor(-math.inf)),
        (None, tensor(0.0, 0.5)),
        (tensor(1.0, 1.0), tensor(1.0)),
    ],
    ids=["small", "beside-a-large-entry", "nan", "sign-of-infinity", "new-gradient", "shape"],
)
def test_tensors_that_differ(before, after):
    assert TOLERANCE.mismatch(before, after) is not None


def test_tensors_pair_by_value_before_order():
    before = [tensor(1.0, 2.0), tensor(3.0, 4.0), tensor(5.0)]
    after = [tensor(9.0, 9.0), tensor(3.0, 4.0), tensor(1.0, 2.0), tensor(6.0)]
    assert TOLERANCE.pair(before, after) == {0: 2, 1: 1, 2: 3}
