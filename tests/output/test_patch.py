import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gradfix.model import Change
from gradfix.output.patch import count_lines, make_patch

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
LINES = [b"a\n", b"b\n", b"a\r\n", b"\n", b"c\r", b"\f\n", b"\xe9\x85\n", b"-- a/x\n", b"++ b/x\n", b"\\ x\n", b"end"]
CONTENTS = st.lists(st.sampled_from(LINES), max_size=25).map(b"".join)


def check_applies(folder, changes):
    for change in changes:
        change.path.parent.mkdir(parents=True, exist_ok=True)
        change.path.write_bytes(change.before)
    patch = make_patch(changes, folder)
    if patch:
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=folder, check=True)
    assert [change.path.read_bytes() for change in changes] == [change.after for change in changes]
    return patch


def test_a_patch_has_three_lines_of_context(tmp_path):
    change = Change(tmp_path / "sub/m.py", b"1\n2\n3\n4\nold\n5", b"1\n2\n3\n4\nnew\nmore\n5")
    patch = check_applies(tmp_path, [change])
    assert patch == (
        b"--- a/sub/m.py\n+++ b/sub/m.py\n@@ -2,5 +2,6 @@\n 2\n 3\n 4\n-old\n+new\n+more\n 5\n"
        b"\\ No newline at end of file\n"
    )
    assert count_lines(patch) == (2, 1)


def test_no_change_gives_no_patch(tmp_path):
    assert make_patch([Change(tmp_path / "m.py", b"a\n", b"a\n")], tmp_path) == b""
    assert count_lines(b"") == (0, 0)


@pytest.mark.parametrize("name", ["a b/c d.py", "模型.py", 'q"\\.py', "new\nline\t.py", "\x1b[2J x.py", "\udce9.py"])
def test_unusual_paths(tmp_path, name):
    patch = check_applies(tmp_path, [Change(tmp_path / name, b"a\n", b"b\n"), Change(tmp_path / "z", b"a\n", b"b\n")])
    assert b"\x1b" not in patch
    assert count_lines(patch) == (2, 2)


def test_a_link_is_patched_at_its_target(tmp_path):
    (tmp_path / "link.py").symlink_to("real.py")
    assert b"a/real.py" in check_applies(tmp_path, [Change(tmp_path / "link.py", b"a\n", b"b\n")])


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(CONTENTS, CONTENTS), min_size=8, max_size=8))
def test_git_applies_the_patch_between_any_contents(tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("patch")
    check_applies(folder, [Change(folder / f"{index}.py", *pair) for index, pair in enumerate(pairs)])


@pytest.mark.parametrize("line", [b"x%d = 1\n", b"x = 1%.0a\n"], ids=["distinct", "repeated"])
def test_scattered_edits_in_a_long_file_stay_small(tmp_path, line):
    old = [b"old\n" if index % 100 == 0 else line % index for index in range(20_000)]
    change = Change(tmp_path / "m.py", b"".join(old), b"".join(old).replace(b"old\n", b"new\nmore\n"))
    assert count_lines(check_applies(tmp_path, [change])) == (400, 200)
