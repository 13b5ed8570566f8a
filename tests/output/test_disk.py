import errno
import functools
import itertools
import json
import os
import resource
import shutil
import signal
from pathlib import Path

import pytest

from gradfix.model import Change, GradfixError
from gradfix.output import staging
from gradfix.output.disk import finish_interrupted_write, has_interrupted_write, write_changes
from gradfix.output.journal import REDO, UNDO, digest

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
NAMES = ("a.py", "pkg/b.py", "pkg/c.py")
OLD, NEW = b"old = 1  # the longer one\n", b"new = 2\n"
STEPS = ("replace", "link", "unlink", "fsync", "open")


def project(root, hard_link=False):
    (root / "pkg").mkdir(parents=True)
    for name in NAMES:
        (root / name).write_bytes(OLD)
    if hard_link:
        os.link(root / NAMES[1], root / "other name")
    return [Change(root / name, OLD, NEW) for name in NAMES]


def tree(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def in_child(action):
    """Runs `action` in a process of its own and returns the exit code: 2 for a GradfixError."""
    pid = os.fork()
    if pid == 0:
        code = 1
        try:
            action()
            code = 0
        except GradfixError:
            code = 2
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def killed_after(count, action, steps=("replace",)):
    """Whether `action` made `count` of these system calls; if so, it got SIGKILL right after the last."""
    counter = itertools.count(1)

    def watched(call):
        def wrapper(*args, **kwargs):
            result = call(*args, **kwargs)
            if next(counter) == count:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return wrapper

    def run():
        for step in steps:
            setattr(os, step, watched(getattr(os, step)))
        action()

    return in_child(run) == -signal.SIGKILL


def fail_call(monkeypatch, name, number, error=None):
    real, counter = getattr(os, name), itertools.count(1)

    def failing(*args, **kwargs):
        if next(counter) == number:
            raise error or OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(*args, **kwargs)

    monkeypatch.setattr(os, name, failing)


def test_modes_and_links_are_kept(tmp_path):
    changes = project(tmp_path, hard_link=True)
    (tmp_path / "a.py").chmod(0o751)
    (tmp_path / "link.py").symlink_to("pkg/c.py")
    write_changes([Change(tmp_path / "link.py", OLD, NEW), *changes], tmp_path)
    assert tree(tmp_path) == dict.fromkeys([*NAMES, "link.py", "other name"], NEW)
    assert (tmp_path / "a.py").stat().st_mode & 0o777 == 0o751
    assert (tmp_path / "link.py").is_symlink()
    assert (tmp_path / "other name").samefile(tmp_path / NAMES[1])


def test_a_file_system_without_hard_links(tmp_path, monkeypatch):
    changes = project(tmp_path)
    fail_call(monkeypatch, "link", 1)
    fail_call(monkeypatch, "replace", 3)
    with pytest.raises(GradfixError):
        write_changes(changes, tmp_path)
    assert tree(tmp_path) == dict.fromkeys(NAMES, OLD)


@pytest.mark.parametrize("is_late", [False, True])
def test_a_file_that_changed_since_it_was_read_stops_the_write(tmp_path, monkeypatch, is_late):
    changes, install = project(tmp_path), staging.install
    if is_late:
        monkeypatch.setattr(staging, "install", lambda entry: (install(entry), changes[2].path.write_bytes(b"mine")))
    else:
        changes[2].path.write_bytes(b"mine")
    with pytest.raises(GradfixError, match=r"c\.py changed since it was read"):
        write_changes(changes, tmp_path)
    assert tree(tmp_path) == {**dict.fromkeys(NAMES, OLD), NAMES[2]: b"mine"}


@pytest.mark.parametrize(
    ("call", "number"), [*(("fsync", n) for n in range(1, 7)), *(("replace", n) for n in (1, 2, 3))]
)
def test_a_full_disk_at_any_step_leaves_the_tree_as_it_was(tmp_path, monkeypatch, call, number):
    changes = project(tmp_path, hard_link=True)
    before = tree(tmp_path)
    fail_call(monkeypatch, call, number)
    with pytest.raises(GradfixError, match="No space left"):
        write_changes(changes, tmp_path)
    assert tree(tmp_path) == before


def test_ctrl_c_leaves_the_tree_as_it_was(tmp_path, monkeypatch):
    changes = project(tmp_path)
    fail_call(monkeypatch, "replace", 3, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        write_changes(changes, tmp_path)
    assert tree(tmp_path) == dict.fromkeys(NAMES, OLD)


def test_a_real_write_failure(tmp_path):
    changes = [*project(tmp_path)[:2], Change(tmp_path / NAMES[2], OLD, NEW * 10_000)]

    def write():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        write_changes(changes, tmp_path)

    assert in_child(write) == 2
    assert tree(tmp_path) == dict.fromkeys(NAMES, OLD)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder(tmp_path):
    changes = project(tmp_path)
    (tmp_path / "pkg").chmod(0o555)
    with pytest.raises(GradfixError, match="Permission denied"):
        write_changes(changes, tmp_path)
    assert tree(tmp_path) == dict.fromkeys(NAMES, OLD)


@pytest.mark.parametrize("hard_link", [False, True])
@pytest.mark.parametrize("fails", [False, True], ids=["writing", "undoing"])
def test_a_kill_after_any_step_ends_in_all_or_nothing(tmp_path, monkeypatch, hard_link, fails):
    outcomes = set()
    for count in itertools.count(1):
        root = tmp_path / str(count)
        changes = project(root, hard_link)
        names = list(tree(root))

        def write(changes=changes, root=root):
            if fails:
                fail_call(monkeypatch, "replace", 3)
            write_changes(changes, root)

        if not killed_after(count, write, STEPS):
            break
        assert {tree(root)[name] for name in names} <= {OLD, NEW}
        killed_after(2, lambda root=root: finish_interrupted_write(root), STEPS)
        finish_interrupted_write(root)
        outcome = (root / "a.py").read_bytes()
        assert tree(root) == dict.fromkeys(names, outcome)
        outcomes.add(outcome)
    assert outcomes == {OLD, NEW}


@pytest.fixture
def half_written(tmp_path):
    """A project whose write was killed between the first file and the second."""
    root = tmp_path / "project"
    changes = project(root)
    assert killed_after(2, lambda: write_changes(changes, root))
    return root


def test_the_rest_of_a_killed_write_is_counted(half_written):
    assert has_interrupted_write(half_written)
    with pytest.raises(GradfixError, match="interrupted"):
        write_changes([Change(half_written / "a.py", NEW, OLD)], half_written)
    assert finish_interrupted_write(half_written) == 2
    assert not has_interrupted_write(half_written)


def test_a_copy_of_the_project_is_finished_too(half_written, tmp_path):
    copy = shutil.copytree(half_written, tmp_path / "copy")
    assert finish_interrupted_write(copy) == 2
    assert tree(copy) == dict.fromkeys(NAMES, NEW)


@pytest.mark.parametrize(("edited", "others"), [("a.py", NEW), ("pkg/c.py", OLD)])
def test_an_edit_after_the_kill_is_kept(half_written, edited, others):
    (half_written / edited).write_bytes(b"mine")
    finish_interrupted_write(half_written)
    assert tree(half_written) == {**dict.fromkeys(NAMES, others), edited: b"mine"}


def test_edits_on_both_sides_of_the_kill_are_kept_and_reported(half_written):
    mine = dict.fromkeys(["a.py", "pkg/c.py"], b"mine")
    for name in mine:
        (half_written / name).write_bytes(b"mine")
    with pytest.raises(GradfixError, match=r"edited since: .*c\.py"):
        finish_interrupted_write(half_written)
    assert tree(half_written) == {"pkg/b.py": NEW, **mine}


@pytest.mark.parametrize("torn", [NEW[:4] + OLD[4:], NEW.ljust(len(OLD), b"\n")])
def test_a_hard_linked_file_that_was_being_overwritten_is_completed(tmp_path, torn):
    changes = project(tmp_path, hard_link=True)
    assert killed_after(2, lambda: write_changes(changes, tmp_path))
    changes[1].path.write_bytes(torn)
    assert finish_interrupted_write(tmp_path) == 2
    assert tree(tmp_path) == dict.fromkeys([*NAMES, "other name"], NEW)


@pytest.mark.parametrize("name", [UNDO, REDO])
@pytest.mark.parametrize(
    "fields",
    [{"path": "../out.py"}, {"path": "link.py"}, {"path": ".git/hook.py"}, {"path": "run.sh"}, {"tag": "/../../x"}],
)
def test_a_foreign_journal_touches_nothing(tmp_path, name, fields):
    root, tag = tmp_path / "clone", "0" * 16
    (root / ".git").mkdir(parents=True)
    (root / "link.py").symlink_to("../out.py")
    for target in (tmp_path / "out.py", root / ".git/hook.py", root / "run.sh", root / "a.py"):
        target.write_bytes(OLD)
        target.with_name(f".gradfix-{tag}.new").write_bytes(NEW)
    entry = {"path": "a.py", "before": digest(OLD), "after": digest(NEW), "in_place": False, "tag": tag, **fields}
    (root / name).write_text(json.dumps({"version": 1, "seal": "", "files": [entry]}))
    before = tree(tmp_path)
    with pytest.raises(GradfixError, match="will not act on it"):
        finish_interrupted_write(root)
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    ("content", "cause"), [("{", "damaged"), ("[]", "damaged"), ('{"version": 2}', "another version")]
)
def test_a_journal_that_cannot_be_understood_is_kept(tmp_path, content, cause):
    (tmp_path / REDO).write_text(content)
    with pytest.raises(GradfixError, match=cause):
        finish_interrupted_write(tmp_path)
    assert has_interrupted_write(tmp_path)


def test_a_journal_cut_short_by_the_kill_is_dropped(tmp_path):
    (tmp_path / UNDO).write_text('{"vers')
    assert finish_interrupted_write(tmp_path) == 0
    assert tree(tmp_path) == {}


def with_new_file(root):
    return [Change(root / "pkg/new.py", b"", NEW, is_new=True), *project(root)]


def test_a_new_file_comes_with_the_rest_wherever_the_write_is_killed(tmp_path):
    outcomes = []
    for count in itertools.count(1):
        root = tmp_path / str(count)
        if not killed_after(count, functools.partial(write_changes, with_new_file(root), root), STEPS):
            break
        finish_interrupted_write(root)
        outcomes.append(tree(root))
    whole = [dict.fromkeys(NAMES, OLD), dict.fromkeys([*NAMES, "pkg/new.py"], NEW)]
    assert all(outcome in whole for outcome in outcomes) and all(outcome in outcomes for outcome in whole)


def test_a_failed_write_takes_its_new_file_back(tmp_path, monkeypatch):
    changes = with_new_file(tmp_path)
    fail_call(monkeypatch, "replace", 4)
    with pytest.raises(GradfixError):
        write_changes(changes, tmp_path)
    assert tree(tmp_path) == dict.fromkeys(NAMES, OLD)


def test_a_new_file_overwrites_nothing(tmp_path):
    changes = with_new_file(tmp_path)
    changes[0].path.write_bytes(b"")
    with pytest.raises(GradfixError, match=r"new\.py changed since"):
        write_changes(changes, tmp_path)
    assert tree(tmp_path) == {**dict.fromkeys(NAMES, OLD), "pkg/new.py": b""}


@pytest.mark.parametrize(("name", "content"), [(REDO, NEW), (UNDO, OLD)])
def test_a_stored_journal_of_version_1_is_settled(tmp_path, name, content):
    """The first release left this folder when it was killed after one of three files."""
    shutil.copytree(Path(__file__).parents[1] / "data/journal-version-1", tmp_path, dirs_exist_ok=True)
    (tmp_path / REDO).rename(tmp_path / name)
    finish_interrupted_write(tmp_path)
    assert tree(tmp_path) == dict.fromkeys(NAMES, content)
