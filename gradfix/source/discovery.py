"""Finds the modules and notebooks of a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from gradfix.source.gitignore import IgnoreFile, inherited_ignores, is_ignored, read_ignores

_SUFFIXES = (".py", ".ipynb")
_NEVER_SOURCE = frozenset(
    {
        *(".git", ".hg", ".svn", ".bzr", ".tox", ".nox", ".eggs", ".venv", ".direnv", ".pixi"),
        *(".ipynb_checkpoints", ".virtual_documents", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
        *("__pycache__", "__pypackages__", "__MACOSX", "node_modules", "site-packages", "dist-packages"),
    }
)
_ENVIRONMENT_NAMES = frozenset({"env", "venv", "virtualenv"})
_BUILD_NAMES = frozenset({"build", "_build", "dist"})


def find_files(folder: Path) -> list[Path]:
    """The sorted, absolute paths of the source files under `folder`, each file once."""
    top = os.path.abspath(folder)
    real_top = os.path.realpath(top)
    chosen: dict[object, str] = {}
    for path in _walk(real_top):
        chosen.setdefault(_identity(path), path)
    return sorted(Path(top, path[len(real_top) :].lstrip(os.sep)) for path in chosen.values())


def _walk(top: str) -> Iterator[str]:
    """Yields real files before any that is reached through a link, so that the real path wins."""
    folders = [(top, inherited_ignores(top))]
    linked_folders: list[tuple[str, list[IgnoreFile]]] = []
    linked_files, seen = [], set()
    while folders or linked_folders:
        folder, ignores = folders.pop() if folders else linked_folders.pop(0)
        if (identity := _identity(folder)) in seen:
            continue
        seen.add(identity)
        entries = _entries(folder)
        if folder != top and ".git" in entries:
            ignores = []  # Another repository: git does not apply the outer patterns to it.
        if folder != top and _is_generated(folder, entries):
            continue
        if ".gitignore" in entries and "pyvenv.cfg" not in entries:  # An environment ignores all of itself.
            ignores = ignores + read_ignores(folder)
        below = []
        for name, entry in entries.items():
            if _is_folder(entry):
                if _is_skipped_name(name) or is_ignored(entry.path, ignores, is_folder=True):
                    continue
                if not entry.is_symlink():
                    below.append((entry.path, ignores))
                elif _leads_inside(entry.path, top):
                    linked_folders.append((entry.path, ignores))
            elif _is_source_name(name) and not is_ignored(entry.path, ignores):
                if not entry.is_symlink():
                    yield entry.path
                elif os.path.exists(entry.path):
                    linked_files.append(entry.path)
        folders += reversed(below)
    yield from linked_files


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.name)}
    except OSError:
        return {}


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _identity(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def _leads_inside(link: str, top: str) -> bool:
    """A linked folder elsewhere is usually a data set or another project, which nobody asked to rewrite."""
    return Path(os.path.realpath(link)).is_relative_to(top)


def _is_source_name(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES) and not name.startswith("._")  # macOS keeps metadata in `._` files.


def _is_skipped_name(name: str) -> bool:
    return name in _NEVER_SOURCE or name.endswith((".egg-info", ".egg", ".dist-info"))


def _is_generated(folder: str, entries: dict[str, os.DirEntry[str]]) -> bool:
    """Whether a folder is a virtual environment or build output, judged by what it holds."""
    if "pyvenv.cfg" in entries or "conda-meta" in entries:
        return True
    parent, name = os.path.split(folder)
    if "__init__.py" in entries:
        return False
    if name in _ENVIRONMENT_NAMES:
        return name != "env" or any(os.path.exists(f"{folder}/{scripts}/activate") for scripts in ("bin", "Scripts"))
    return name in _BUILD_NAMES and not os.path.exists(os.path.join(parent, "__init__.py"))
