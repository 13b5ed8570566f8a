"""Keeps the script inside the mirror: its imports, its file operations, and what slips past those."""

import importlib
import os
import sys

from . import MYPY
from .patching import PYTHON_2, replace
from .redirection import redirect_functions
from .router import MAKES_ENTRY, MOVES_ENTRY, UPDATES, Router, by_flags, is_no_file
from .view import is_within

if MYPY:
    from .hints import Any, Record, Wrapper
    from .log import Log

# For each audit event: the position of each path, its use, and the position of the folder that it is relative to.
AUDITED = {
    "os.chmod": [(0, UPDATES, 2)],
    "os.chown": [(0, UPDATES, 3)],
    "os.link": [(0, UPDATES, 2), (1, MAKES_ENTRY, 3)],
    "os.mkdir": [(0, MAKES_ENTRY, 2)],
    "os.remove": [(0, MAKES_ENTRY, 1)],
    "os.removexattr": [(0, UPDATES, None)],
    "os.rename": [(0, MOVES_ENTRY, 2), (1, MAKES_ENTRY, 3)],
    "os.rmdir": [(0, MOVES_ENTRY, 1)],
    "os.setxattr": [(0, UPDATES, None)],
    "os.symlink": [(1, MAKES_ENTRY, 2)],
    "os.truncate": [(0, UPDATES, None)],
    "os.utime": [(0, UPDATES, 3)],
    "sqlite3.connect": [(0, UPDATES, None)],
}  # type: dict[str, list[tuple[int, str, int | None]]]


def contain(options, report):
    # type: (Record, Log) -> Router
    router = Router(options, report)
    MirrorImports(options["project"], router).install()
    redirect_functions(router)
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(lambda event, args: audit(router, event, args))
    return router


def audit(router, event, args):
    # type: (Router, str, tuple[Any, ...]) -> None
    if event == "open" and not isinstance(args[0], int):
        router.refuse_if_outside(args[0], by_flags(args[2]))
    elif event in AUDITED and not (event == "sqlite3.connect" and is_no_file(args[0])):
        for position, use, folder in AUDITED[event]:
            path = args[position]
            if folder is not None and args[folder] not in (None, -1):
                path = os.path.join("/proc/self/fd/%d" % args[folder], os.fsdecode(path))
            router.refuse_if_outside(path, use)


class MirrorImports(object):
    """Sees to it that the project's modules are the mirror's."""

    def __init__(self, project, router):
        # type: (str, Router) -> None
        self.project = project
        self.view = router.view
        self.checked = []  # type: list[str]

    def install(self):
        # type: () -> None
        sys.meta_path.insert(0, self)
        if not PYTHON_2:
            replace(importlib.import_module("importlib.machinery").SourceFileLoader, "get_code", self.get_code)

    def twin(self, path):
        # type: (str) -> str
        """The mirror's own version of a path that leads into the project."""
        twin = self.view.locate(os.path.abspath(path))
        is_ours = is_within(self.view.original(twin), self.project) and self.view.is_own(twin) and os.path.exists(twin)
        return twin if is_ours and not is_within(os.path.abspath(path), self.view.top) else path

    def find_spec(self, *args):
        # type: (*Any) -> None
        """Finds nothing, but sees to it that PYTHONPATH and the like lead into the mirror."""
        if sys.path != self.checked:
            sys.path[:] = [self.twin(entry) if isinstance(entry, str) else entry for entry in sys.path]
            self.checked = list(sys.path)

    find_module = find_spec

    def get_code(self, original, loader, name):
        # type: (Wrapper, Any, str) -> Any
        """Editable installs and `spec_from_file_location` reach the project without sys.path."""
        twin = self.twin(str(loader.path))
        if twin == str(loader.path):
            return original(loader, name)
        return loader.source_to_code(loader.get_data(twin), twin)
