"""Decides where each path that a contained script uses leads, and refuses a write that cannot be led anywhere."""

import errno
import os
import sys
import threading

from . import MYPY
from .patching import PYTHON_2, builtins
from .view import View, is_stand_in, is_within

if MYPY:
    from .hints import Any, Record
    from .log import Log

LARGE_FILE = 100 * 10**6

# What a function does with a path.
READS = "reads"
READS_ENTRY = "reads the entry, not what it links to"
WRITES = "replaces the content"
UPDATES = "changes it, and may keep the content"
MAKES_ENTRY = "adds or removes the entry"
MOVES_ENTRY = "needs the entry to be what it stands for"


def by_mode(mode="r", *args, **kwargs):
    # type: (Any, *Any, **Any) -> str
    letters = set(str(mode))
    return WRITES if "w" in letters else MAKES_ENTRY if "x" in letters else UPDATES if letters & set("a+") else READS


def by_flags(flags=0, *args, **kwargs):
    # type: (int, *Any, **Any) -> str
    if flags & os.O_EXCL:
        return MAKES_ENTRY
    return WRITES if flags & os.O_TRUNC else UPDATES if flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT) else READS


def as_text(path):
    # type: (Any) -> str
    """The path as a native string, or "" for a descriptor or a file object."""
    path = path.__fspath__() if hasattr(path, "__fspath__") else path
    if isinstance(path, str):
        return path
    if PYTHON_2:
        return path.encode(sys.getfilesystemencoding()) if isinstance(path, builtins.unicode) else ""
    return os.fsdecode(path) if isinstance(path, bytes) else ""


class Router(threading.local):
    """Decides where each path leads. `busy` is set while it works, since it uses the functions that it serves."""

    def __init__(self, options, report):
        # type: (Record, Log) -> None
        self.view = View(options["top"], self.on_copy)
        self.scratch = options["scratch"]
        self.allowed = options["allowed"]
        self.report = report
        self.busy = False
        self.is_discarding = False

    def discard_writes(self):
        # type: () -> None
        """From now on, nothing that this thread writes can be read by the script."""
        self.is_discarding = True

    def on_copy(self, path):
        # type: (str) -> None
        size = os.path.getsize(path)
        if size > LARGE_FILE:
            message = "gradfix: copying %s (%d MB), which the script opens for update.\n"
            sys.stderr.write(message % (path, size // 10**6))

    def is_free(self, real):
        # type: (str) -> bool
        """Whether a path outside the mirror is the script's to change."""
        is_system = any(is_within(real, folder) for folder in ("/dev", "/proc")) and not is_within(real, "/dev/shm")
        return is_system or any(is_within(real, folder) for folder in [self.scratch] + self.allowed)

    def route(self, path, use):
        # type: (Any, str) -> Any
        text = "" if self.busy else as_text(path)
        if not text:
            return path
        self.busy = True
        try:
            routed = self.destination(text, use)
        finally:
            self.busy = False
        if routed == text:
            return path
        return os.fsencode(routed) if isinstance(path, bytes) and not PYTHON_2 else routed

    def destination(self, text, use):
        # type: (str, str) -> str
        if self.is_discarding and use not in (READS, READS_ENTRY) and not is_within(text, "/dev"):
            return os.path.join(self.scratch, "discarded")
        whole = text if os.path.isabs(text) else os.path.join(os.getcwd(), text)
        if self.is_free(os.path.normpath(whole)) and not is_within(whole, self.view.top):
            return text
        twin = self.view.locate(whole, follow=use in (READS, WRITES, UPDATES))
        real = self.view.original(twin)
        # The sources in an allowed folder are still the mirror's.
        if self.is_free(real) and not (real.endswith(".py") and os.path.lexists(twin)):
            return real
        if use in (WRITES, UPDATES, MOVES_ENTRY):
            self.view.own(twin, keep_content=use != WRITES)
        elif use == MAKES_ENTRY:
            self.view.own(os.path.dirname(twin) if twin != self.view.top else twin)
        elif use == READS_ENTRY and is_stand_in(twin):
            return os.path.realpath(twin)
        return text if identity(twin) == identity(whole) and self.is_same_name(twin, whole, use) else twin

    def is_same_name(self, twin, whole, use):
        # type: (str, str, str) -> bool
        """A file that does not exist yet has no identity, but its folder has."""
        if use in (READS, READS_ENTRY):
            return True
        folder, name = os.path.split(whole.rstrip("/"))
        return name == os.path.basename(twin) and identity(folder + "/") == identity(os.path.dirname(twin))

    def refuse_if_outside(self, path, use):
        # type: (Any, str) -> None
        """For an operation whose path cannot be changed. It can still be kept from going through a stand-in."""
        if self.busy or use in (READS, READS_ENTRY):
            return
        text = "/proc/self/fd/%d" % path if isinstance(path, int) else as_text(path)
        self.route(path, use)
        self.busy = True
        try:
            folder, name = os.path.split(text.rstrip("/"))
            real = os.path.realpath(text) if use in (WRITES, UPDATES) else os.path.join(os.path.realpath(folder), name)
            is_harmless = self.is_free(real) or (os.path.exists(real) and is_special(real))
        finally:
            self.busy = False
        if text and not is_harmless:
            self.report.write("refused", path=real)
            raise OSError(errno.EACCES, "gradfix keeps real files as they are; --allow-write lets this through", real)


def identity(path):
    # type: (str) -> Any
    try:
        status = os.stat(path)
    except (OSError, ValueError, TypeError):
        return None
    return status.st_dev, status.st_ino


def is_special(path):
    # type: (str) -> bool
    return not (os.path.isfile(path) or os.path.isdir(path))


def is_no_file(database):
    # type: (Any) -> bool
    """Whether SQLite takes this for something other than a path."""
    return as_text(database).startswith((":memory:", "file:"))
