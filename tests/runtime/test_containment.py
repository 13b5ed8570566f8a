"""No route leads from a contained script to the real files."""

import os
import signal
import sqlite3
import stat
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from runtime_support import OLD_PYTHON, PYTHON_2, needs_old_torch, needs_python_2, report
from support import Checkout, gradfix

from gradfix.runtime import kernel

pytestmark = pytest.mark.torch

# Each route has a folder of its own beside the project, `name`, which holds `file.txt`, `folder/a` and `db`.
ORDINARY = {
    "parent": 'write("../name/file.txt")',
    "absolute": 'write(REAL + "/name/file.txt")',
    "resolved": 'write(os.path.realpath("../name/file.txt"))',
    "through_a_link": 'write("outside/name/file.txt")',
    "up_from_a_link": 'write("../name/folder/../file.txt")',
    "chdir": 'os.chdir("../name"); write("file.txt")',
    "chdir_absolute": 'os.chdir(REAL + "/name"); write("file.txt")',
    "bytes_path": 'write(b"../name/file.txt")',
    "append": 'open("../name/file.txt", "a").write("er"); assert read("../name/file.txt") == "older"',
    "chmod": 'os.chmod("../name/file.txt", 0o600); assert os.stat("../name/file.txt").st_mode & 0o777 == 0o600',
    "utime": 'os.utime("../name/file.txt", (0, 0)); assert os.path.getmtime(REAL + "/name/file.txt") == 0',
    "remove": 'os.remove(REAL + "/name/file.txt"); assert not os.path.exists(REAL + "/name/file.txt")',
    "rmtree": 'shutil.rmtree("../name/folder"); assert not os.path.exists("../name/folder")',
    "rename": 'os.rename("../name/folder", "../name/moved"); write("../name/moved/a")',
    "hard_link": 'os.link("../name/file.txt", "hard"); write("hard")',
    "new_link": 'os.symlink(REAL + "/name/file.txt", "soft"); write("soft")',
    "copy": 'shutil.copy2("../name/folder/a", REAL + "/name/file.txt")',
    "makedirs": 'os.makedirs(REAL + "/name/x/y"); write(REAL + "/name/x/y/z"); assert os.listdir("../name/x") == ["y"]',
    "torch_save": 'torch.save(torch.ones(1), "../name/file.txt"); assert torch.load("../name/file.txt") == 1',
    "serialization_save": 'torch.serialization.save(torch.ones(1), REAL + "/name/file.txt")',
    "numpy": 'numpy.savetxt(REAL + "/name/file.txt", [1]); numpy.save("../name/new", [1])',
    "memmap": 'numpy.memmap("../name/file.txt")[0] = 0',
    "sqlite": 'sqlite3.connect("../name/db", isolation_level=None).execute("insert into t values (1)")',
    "walk": 'write("../name/file.txt"); assert [files for _, _, files in os.walk("../name")][1] == ["a"]',
}
ORDINARY_TODAY = {
    "truncate": 'os.truncate("../name/file.txt", 1); assert read("../name/file.txt") == "o"',
    "file_io": 'io.FileIO("../name/file.txt", "w").write(b"new"); assert read("../name/file.txt") == "new"',
    "pathlib": 'import pathlib; pathlib.Path("../name/file.txt").resolve().write_text("new")',
    "rglob": 'import pathlib; write("../name/file.txt"); assert list(pathlib.Path("../name").rglob("a"))',
    "hdf5": 'import h5py; h5py.File("../name/file.txt", "w").close()',
    "workers": "assert len(list(torch.utils.data.DataLoader(range(4), num_workers=1))) == 4",
}
REFUSED_BY_PYTHON = {
    "file_io_absolute": 'io.FileIO(REAL + "/name/file.txt", "w")',
    "posix": 'import posix; posix.chmod(REAL + "/name/file.txt", 0o600)',
    "descriptor": 'os.fchmod(os.open("../name/file.txt", os.O_RDONLY), 0o600)',
}
REFUSED_BY_THE_KERNEL = {
    "shell": 'os.system("echo new > ../name/file.txt; rm -r ../name/folder/a; touch %s/name/new" % REAL)',
    "child": "subprocess.call([sys.executable, '-c', 'open(\"../name/file.txt\", \"w\")'])",
    "c_library": 'import ctypes; ctypes.CDLL(None).fopen(b"../name/file.txt", b"w")',
    "sqlite_uri": 'sqlite3.connect("file:%s/name/db" % REAL, uri=True, isolation_level=None).execute("drop table t")',
}
REFUSED_BY_MOUNTS = {"shell_chmod": 'os.system("chmod 600 ../name/file.txt; touch ../name/folder/a")'}

SCRIPT = """
    import io, os, shutil, sqlite3, subprocess, sys, traceback
    import numpy, torch, torch.utils.data

    REAL = {real!r}
    START = os.getcwd()

    def read(path):
        with open(path) as file:
            return file.read()

    def write(path):
        with open(path, "w") as file:
            file.write("new")
        assert read(path) == "new"

    for name, route in sorted({routes!r}.items()):
        os.chdir(START)
        try:
            exec(route.replace("/name", "/" + name))
        except Exception:
            sys.stderr.write("FAILED %s: %s" % (name, traceback.format_exc()))
    torch.ones(1, requires_grad=True).sum().backward()
"""


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """A project, and room beside it."""
    (tmp_path / "project" / ".git").mkdir(parents=True)
    (tmp_path / "project" / "outside").symlink_to(tmp_path)
    monkeypatch.chdir(tmp_path / "project")
    return Checkout(tmp_path)


def state(folder):
    statuses = {path: path.lstat() for path in [folder, *folder.rglob("*")]}
    return {
        path: (status.st_mode, status.st_mtime_ns, stat.S_ISREG(status.st_mode) and path.read_bytes())
        for path, status in statuses.items()
    }


def take(routes, workplace, capfd, *flags):
    """The routes that changed something real, those that raised an error, and all that was said."""
    for name in routes:
        workplace.write("old", f"{name}/file.txt").write("old", f"{name}/folder/a")
        with sqlite3.connect(workplace.root / name / "db") as database:
            database.execute("create table t (x)")
    workplace.write(SCRIPT.format(real=str(workplace.root), routes=routes), "project/main.py")
    before = {name: state(workplace.root / name) for name in [*routes, "project"]}

    result = gradfix("verify", *flags, "--", "main.py")

    said = capfd.readouterr().err + result.output
    assert result.exit_code == 0, said
    harmful = [name for name in before if state(workplace.root / name) != before[name]]
    return harmful, [name for name in routes if f"FAILED {name}:" in said], said


@pytest.mark.parametrize(
    ("barrier", "beyond_python", "warning"),
    [
        ("READ_ONLY_MOUNTS", REFUSED_BY_THE_KERNEL | REFUSED_BY_MOUNTS, None),
        ("LANDLOCK", REFUSED_BY_THE_KERNEL, "can still change the permissions and dates of real files"),
        ("NO_BARRIER", {}, "can still change real files"),
    ],
    ids=["mounts", "landlock", "neither"],
)
def test_no_route_reaches_a_real_file(workplace, capfd, monkeypatch, barrier, beyond_python, warning):
    if not kernel.can_erect(getattr(kernel, barrier)):
        pytest.skip("this system does not allow it")
    monkeypatch.setattr(kernel, "strongest_barrier", lambda: getattr(kernel, barrier))

    harmful, failed, said = take(ORDINARY | ORDINARY_TODAY | REFUSED_BY_PYTHON | beyond_python, workplace, capfd)

    assert harmful == []
    assert set(failed) - set(beyond_python) == set(REFUSED_BY_PYTHON), said
    assert f"kept from changing {workplace.root}/posix/file.txt; --allow-write" in said
    assert warning in said if warning else "Warning: on this system" not in said


@pytest.mark.parametrize(
    "python",
    [pytest.param(OLD_PYTHON, marks=needs_old_torch), pytest.param(PYTHON_2, marks=needs_python_2)],
    ids=["3.7", "2.7"],
)
def test_an_old_python_is_contained_too(workplace, capfd, python):
    harmful, failed, said = take(ORDINARY, workplace, capfd, "--python", python)
    assert (harmful, failed) == ([], []), said


def test_allow_write_lets_every_route_through(workplace):
    workplace.write("old", "results/shell.txt").write("old", "other/file.txt").write(
        f"""
        import io, os, torch
        open("../results/python.txt", "w").write("new")
        io.FileIO({str(workplace.root / "results" / "raw.txt")!r}, "w").write(b"new")
        os.system("printf new > ../results/shell.txt; printf new > ../results/made.txt; printf new > ../other/file.txt")
        torch.ones(1, requires_grad=True).sum().backward()
        """,
        "project/main.py",
    )

    code, _ = report("verify", "--allow-write", "../results", "--", "main.py")

    assert code == 0
    assert [path.read_text() for path in (workplace.root / "results").iterdir()] == ["new"] * 4
    assert workplace.read("other/file.txt") == "old" or kernel.warning()


def test_a_refusal_that_stops_the_script_names_the_path_and_the_flag(workplace):
    path = workplace.root / "real.txt"
    workplace.write(f"import io\nio.FileIO({str(path)!r}, 'w')\n", "project/main.py")
    result = gradfix("verify", "--", "main.py")
    assert result.exit_code == 2 and str(path) in result.stderr and "--allow-write" in result.stderr
    assert not path.exists()


def test_copying_a_large_file_is_announced(project, capfd):
    with (project.root / "features.bin").open("wb") as file:
        file.truncate(101 * 10**6)
    project.write("import numpy\nnumpy.memmap('features.bin')\n")
    gradfix("verify", "--", "main.py")
    assert "features.bin (101 MB), which the script opens for update" in capfd.readouterr().err


def test_the_help_of_trace_says_that_it_runs_in_place():
    assert "runs in place" in gradfix("trace", "--help").stdout


@pytest.mark.parametrize("command", ["trace", "verify"])
def test_workers_end_when_gradfix_is_killed(project, tmp_path_factory, command):
    project.write(
        textwrap.dedent("""
        import os, sys, time
        if os.fork() == 0:
            print(os.getppid(), os.getpid(), file=sys.stderr, flush=True)
        time.sleep(600)
    """)
    )
    environment = {**os.environ, "TMPDIR": str(tmp_path_factory.mktemp("temporary"))}
    child = subprocess.Popen(
        [sys.executable, "-m", "gradfix", command, "main.py"], stderr=subprocess.PIPE, env=environment
    )
    processes = next(line for line in child.stderr if line[:1].isdigit()).decode().split()

    child.send_signal(signal.SIGKILL)
    child.communicate(timeout=60)  # the pipe closes with the last process that holds it

    def is_alive(number):
        try:
            return Path("/proc", number, "stat").read_text().split()[2] not in "ZX"
        except OSError:
            return False

    deadline = time.monotonic() + 30
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(processes) == 2 and not any(map(is_alive, processes))
