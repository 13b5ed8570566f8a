"""Where a project begins."""

import os
from pathlib import Path

# Each package in one of these is a project of its own.
INSTALL_FOLDERS = ("site-packages", "dist-packages")
_MARKERS = (".git", "pyproject.toml", "setup.py")


def marked_root(path: Path) -> Path | None:
    """The checkout that holds `path`, else the nearest folder with a `pyproject.toml` or `setup.py`."""
    folder = path if path.is_dir() else path.parent
    marked = [above for above in (folder, *folder.parents) if any((above / name).exists() for name in _MARKERS)]
    # A `setup.py` in a subfolder often only builds an extension, and its callers sit above it.
    # A home folder kept in git is no project.
    checkouts = [above for above in marked if (above / ".git").exists() and above != Path.home()]
    return next(iter(checkouts or marked), None)


def project_root(path: Path) -> Path:
    """The folder whose files are read in order to understand `path`."""
    path = path.resolve()
    installed = [above for above in (path, *path.parents) if above.parent.name in INSTALL_FOLDERS and above.is_dir()]
    if root := next(iter(installed), None) or marked_root(path):
        return root
    folder = path if path.is_dir() else path.parent
    while (folder / "__init__.py").exists() and folder != folder.parent:
        folder = folder.parent
    return folder


def leads_out(path: Path, root: Path) -> bool:
    """Whether `path` is a link to something outside `root`."""
    return os.path.islink(path) and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))
