"""The file system as a contained script sees it: the mirror, laid over the real one.

The mirror's top folder stands for `/`. What has not been written is a *stand-in*: a link to the real file or folder,
which is replaced by a copy, or by a folder of further stand-ins, before anything changes. The user's own links are
links within the mirror. gradfix's process builds the mirror with this same class.
"""

import os
import shutil
import stat

# As they are before the probe replaces them.
from os import R_OK, access, listdir, mkdir, readlink, rename, symlink, unlink

from . import MYPY

if MYPY:
    from .hints import Callable

STAND_IN = "/."  # before the real path, where it changes nothing and no other link has it
CACHES = ("__pycache__", ".pytest_cache")
MOST_LINKS = 40


def is_within(path, folder):
    # type: (str, str) -> bool
    return (path + "/").startswith(folder.rstrip("/") + "/")


def link_target(path):
    # type: (str) -> str
    try:
        return readlink(path)
    except (OSError, ValueError, TypeError):
        return ""


def is_stand_in(path):
    # type: (str) -> bool
    return link_target(path).startswith(STAND_IN + "/")


class View(object):
    """`on_copy` is told of each real file that is about to be copied."""

    def __init__(self, top, on_copy=lambda path: None):
        # type: (str, Callable[[str], None]) -> None
        self.top = top
        self.on_copy = on_copy

    def original(self, path):
        # type: (str) -> str
        return (path[len(self.top) :] or "/") if is_within(path, self.top) else path

    def locate(self, path, follow=True):
        # type: (str, bool) -> str
        """Where an absolute path leads in the mirror. Only stand-ins are links on the way to the result."""
        waiting, here, links = self.original(path).split("/"), self.top, 0
        while waiting:
            name = waiting.pop(0)
            if name == ".." and here != self.top:
                here = os.path.dirname(here)
            if name in ("", ".", ".."):
                continue
            entry = os.path.join(here, name)
            target = link_target(entry) or self.discover(entry)
            if target and not target.startswith(STAND_IN + "/") and (follow or waiting) and links < MOST_LINKS:
                waiting, links = self.original(target).split("/") + waiting, links + 1
                here = self.top if os.path.isabs(target) else here
            else:
                here = entry
        return here

    def discover(self, entry):
        # type: (str) -> str
        """A folder that may be entered but not listed, as /home often is, gets its stand-ins on demand."""
        real = self.original(entry)
        if access(os.path.dirname(real), R_OK) or not os.path.lexists(real) or os.path.lexists(entry):
            return ""
        symlink(self.link_for(real), entry)
        return link_target(entry)

    def link_for(self, real):
        # type: (str) -> str
        target = link_target(real)
        return self.top + target if os.path.isabs(target) else target or STAND_IN + real

    def is_own(self, twin):
        # type: (str) -> bool
        return not is_stand_in(twin) and (twin == self.top or self.is_own(os.path.dirname(twin)))

    def own(self, twin, keep_content=True):
        # type: (str, bool) -> None
        """Replace the stand-ins on the way to a located path, and the one at its end."""
        if twin != self.top:
            self.own(os.path.dirname(twin))
        real = link_target(twin)[len(STAND_IN) :] if is_stand_in(twin) else ""
        if not real or not os.path.exists(real):
            return
        mode = os.stat(real).st_mode
        fresh = "%s-%d" % (self.top, os.getpid())  # another worker may be at the same stand-in
        if stat.S_ISDIR(mode):
            self.lay_out(real, fresh)
            unlink(twin)
        elif not stat.S_ISREG(mode):
            return
        elif keep_content:
            self.on_copy(real)
            shutil.copy2(real, fresh)
        else:
            os.close(os.open(fresh, os.O_CREAT | os.O_WRONLY, stat.S_IMODE(mode)))
        rename(fresh, twin)

    def lay_out(self, real, folder):
        # type: (str, str) -> None
        mkdir(folder)
        for name in listdir(real) if access(real, R_OK) else ():
            if name not in CACHES:
                symlink(self.link_for(os.path.join(real, name)), os.path.join(folder, name))
