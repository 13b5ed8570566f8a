"""Leads Python's file operations into the mirror, whichever path they are given."""

import io
import os
import shutil
import sys

from . import MYPY
from .patching import after_import, builtins, disguise, replace
from .router import (
    MAKES_ENTRY,
    MOVES_ENTRY,
    READS,
    READS_ENTRY,
    UPDATES,
    WRITES,
    as_text,
    by_flags,
    by_mode,
    is_no_file,
)
from .view import is_stand_in

if MYPY:
    from .hints import Any, Sequence, Wrapper
    from .router import Router

OS_FUNCTIONS = {
    READS: "stat access listdir getxattr listxattr",
    UPDATES: "chdir chmod chown truncate utime setxattr removexattr",
    MAKES_ENTRY: "mkdir mkfifo mknod remove unlink",
    MOVES_ENTRY: "rmdir lchown lchmod",
}


class Redirected(object):
    """A function whose paths are routed. Like a built-in, and unlike a closure, it does not bind as a method.

    `paths` has the position, the keyword and the use of each. A use may be a function of the arguments that follow.
    """

    def __init__(self, function, router, paths):
        # type: (Wrapper, Router, Sequence[tuple[int, str, Any]]) -> None
        self.function = function
        self.router = router
        self.paths = paths
        disguise(self, function)

    def __call__(self, *given, **kwargs):
        # type: (*Any, **Any) -> Any
        args = list(given)
        if not any(value is not None for name, value in kwargs.items() if name.endswith("dir_fd")):
            for position, keyword, use in self.paths:
                use = use(*args[position + 1 :], **kwargs) if callable(use) else use
                if kwargs.get("follow_symlinks") is False:
                    use = READS_ENTRY if use == READS else MOVES_ENTRY
                if position < len(args):
                    args[position] = self.router.route(args[position], use)
                elif keyword in kwargs:
                    kwargs[keyword] = self.router.route(kwargs[keyword], use)
        return self.function(*args, **kwargs)

    # `os.supports_fd` and its kin are sets of the originals.
    def __eq__(self, other):
        # type: (object) -> bool
        return other is self or other is self.function

    def __hash__(self):
        # type: () -> int
        return hash(self.function)

    def __reduce__(self):
        # type: () -> str
        return str(self.function.__name__)


def redirect_functions(router):
    # type: (Router) -> None
    def redirect(owner, name, *paths):
        # type: (Any, str, *tuple[int, str, Any]) -> None
        if hasattr(owner, name):
            setattr(owner, name, Redirected(getattr(owner, name), router, paths))

    def redirect_saving(torch):
        # type: (Any) -> None
        redirect(torch.serialization, "save", (1, "f", WRITES))
        torch.save = torch.serialization.save
        redirect(torch.jit, "save", (1, "f", WRITES))
        replace(getattr(torch.jit, "RecursiveScriptModule", None), "save", save_script)

    def save_script(original, module, f, **kwargs):
        # type: (Wrapper, Any, Any, **Any) -> Any
        return original(module, router.route(f, WRITES), **kwargs)

    def open_hdf5(original, file, name, *args, **kwargs):
        # type: (Wrapper, Any, Any, *Any, **Any) -> Any
        return original(file, router.route(name, by_mode(*args, **kwargs)), *args, **kwargs)

    def connect(original, database, *args, **kwargs):
        # type: (Wrapper, Any, *Any, **Any) -> Any
        return original(database if is_no_file(database) else router.route(database, UPDATES), *args, **kwargs)

    for use, names in OS_FUNCTIONS.items():
        for name in names.split():
            redirect(os, name, (0, "path", use))
    for name in ("rename", "replace", "link"):
        redirect(os, name, (0, "src", MOVES_ENTRY), (1, "dst", MAKES_ENTRY))
    redirect(os, "symlink", (1, "dst", MAKES_ENTRY))
    for name in ("lstat", "readlink"):
        redirect(os, name, (0, "path", READS_ENTRY))
    redirect(os, "open", (0, "path", by_flags))
    redirect(os, "scandir", (0, "path", READS))
    replace(os, "scandir", lambda scandir, *args, **kwargs: Listing(scandir(*args, **kwargs), args))
    redirect(shutil, "rmtree", (0, "path", MOVES_ENTRY))
    redirect(builtins, "open", (0, "file", by_mode))
    redirect(io, "open", (0, "file", by_mode))
    for module in ("bz2", "tokenize"):  # loaded before now
        redirect(sys.modules.get(module), "_builtin_open", (0, "file", by_mode))
    # Before 3.11, pathlib keeps the functions that it found when it was imported.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    for name in set(dir(accessor)) & set(dir(os)) if accessor else ():
        if not name.startswith("_") and name != "symlink":
            owner = io if name == "open" and sys.version_info >= (3, 10) else os
            setattr(accessor, name, staticmethod(getattr(owner, name)))
    after_import("torch", redirect_saving)
    after_import("sqlite3", lambda sqlite3: replace(sqlite3, "connect", connect))
    after_import("h5py", lambda h5py: replace(h5py.File, "__init__", open_hdf5))
    after_import("cv2", lambda cv2: redirect(cv2, "imwrite", (0, "filename", WRITES)))


class Listing(object):
    """The result of `os.scandir`, in which a stand-in is no link, so that walks descend into it.

    A listing by descriptor stays as it is: `shutil.rmtree` must remove a stand-in, not what it stands for.
    """

    def __init__(self, entries, args):
        # type: (Any, Sequence[Any]) -> None
        self.entries = entries
        self.close = entries.close
        self.by_descriptor = bool(args) and isinstance(args[0], int)

    def __iter__(self):
        # type: () -> Listing
        return self

    __enter__ = __iter__

    def __exit__(self, *error):
        # type: (*Any) -> None
        self.close()

    def __next__(self):
        # type: () -> Any
        entry = next(self.entries)
        is_disguised = not self.by_descriptor and entry.is_symlink() and is_stand_in(as_text(entry.path))
        return StandInEntry(entry) if is_disguised else entry


class StandInEntry(object):
    def __init__(self, entry):
        # type: (Any) -> None
        self.entry = entry
        self.is_symlink = lambda: False
        self.is_dir = lambda **_: entry.is_dir()
        self.is_file = lambda **_: entry.is_file()
        self.stat = lambda **_: entry.stat()

    def __getattr__(self, name):
        # type: (str) -> Any
        return getattr(self.entry, name)

    def __fspath__(self):
        # type: () -> Any
        return self.entry.path
