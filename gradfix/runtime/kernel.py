"""Has the Linux kernel refuse a contained script's writes outside the folders that are its own."""

import ctypes
import functools
import os
import struct
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

# CUDA names its threads through /proc, and DataLoader workers pass tensors through /dev/shm.
_SYSTEM = ("/proc", "/dev/shm")
_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _AT_CWD, _AT_RECURSIVE, _READ_ONLY = 442, -100, 0x8000, 1


class Barrier(NamedTuple):
    """`erect` runs in the child, before the interpreter starts. `gap` says what it leaves to the probe alone."""

    erect: Callable[[Sequence[str]], None]
    gap: Callable[[], str]


def _mount_read_only(writable: Sequence[str]) -> None:
    """Give the process a view of its own, in which every other mount is read-only."""
    libc, user, group = ctypes.CDLL(None, use_errno=True), os.geteuid(), os.getegid()

    def check(result: int) -> None:
        if result:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    def set_attributes(path: str, flags: int, added: int, removed: int) -> int:
        attributes = struct.pack("4Q", added, removed, 0, 0)
        size = ctypes.c_size_t(len(attributes))
        return int(libc.syscall(_MOUNT_SETATTR, _AT_CWD, os.fsencode(path), flags, attributes, size))

    if libc.unshare(_NEW_MOUNTS):
        check(libc.unshare(_NEW_USER | _NEW_MOUNTS))
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
    check(libc.mount(None, b"/", None, _RECURSIVE | _PRIVATE, None))
    for path in map(os.fsencode, writable):
        check(libc.mount(path, path, None, _BIND | _RECURSIVE, None))
    check(set_attributes("/", _AT_RECURSIVE, _READ_ONLY, 0))
    for folder in writable:
        # A mount beneath it that was read-only all along cannot be opened.
        if set_attributes(folder, _AT_RECURSIVE, 0, _READ_ONLY):
            check(set_attributes(folder, 0, 0, _READ_ONLY))
    os.chdir(os.getcwd())  # it lay beneath the new mount


def _landlock(writable: Sequence[str]) -> None:
    from landlock import FSAccess, Ruleset

    harmless = FSAccess.EXECUTE | FSAccess.READ_FILE | FSAccess.READ_DIR | FSAccess.IOCTL_DEV
    ruleset = Ruleset(FSAccess.all() & ~harmless)
    on_files = FSAccess.all_file() & ~harmless
    outputs = [name for name in ("/dev/stdout", "/dev/stderr") if os.path.isfile(name)]
    ruleset.allow("/dev", *outputs, *filter(os.path.isfile, writable), rules=on_files)
    ruleset.allow(*filter(os.path.isdir, writable))
    ruleset.apply()


def _landlock_gap() -> str:
    from landlock import landlock_abi_version

    return "change the permissions and dates of real files" + (", or empty them" if landlock_abi_version() < 3 else "")


READ_ONLY_MOUNTS = Barrier(_mount_read_only, lambda: "")
LANDLOCK = Barrier(_landlock, _landlock_gap)
NO_BARRIER = Barrier(lambda writable: None, lambda: "change real files")


def restriction(barrier: Barrier, writable: Sequence[Path]) -> Callable[[], None]:
    return functools.partial(barrier.erect, [*filter(os.path.isdir, _SYSTEM), *map(str, writable)])


def can_erect(barrier: Barrier) -> bool:
    try:
        subprocess.run([sys.executable, "-ISc", ""], preexec_fn=restriction(barrier, []), check=True)
    except subprocess.SubprocessError:
        return False
    return True


@functools.cache
def strongest_barrier() -> Barrier:
    """Containers and some distributions forbid mounts, and older kernels have no Landlock."""
    return next(filter(can_erect, (READ_ONLY_MOUNTS, LANDLOCK) if sys.platform == "linux" else ()), NO_BARRIER)


def warning() -> str | None:
    gap = strongest_barrier().gap()
    return f"Warning: on this system, C libraries and child processes of the script can still {gap}." if gap else None
