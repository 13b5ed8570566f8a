"""Finds the modules and notebooks of a folder."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gradfix.source.checkout import listed_by_git
from gradfix.source.gitignore import IgnoreFile, is_ignored, read_ignores
from gradfix.source.roots import leads_out, project_root

# The module that gradfix adds for C extensions. It is not the project's code, and says nothing of that code's age.
PORT = "torch_ffi_port"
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
_SCRIPT_FOLDERS = (".", "bin", "scripts", "tools")
_SHEBANG = re.compile(rb"#!.*\bpython")
# A linked folder may be a data set with very many folders.
_MOST_LINKED_FOLDERS = 50


class _Filter(NamedTuple):
    """What git lists, or without its answer the patterns of the `.gitignore` files so far."""

    listed: frozenset[str]
    ignores: tuple[IgnoreFile, ...] = ()

    def admits(self, path: str, is_folder: bool) -> bool:
        return path in self.listed if self.listed else not is_ignored(path, self.ignores, is_folder)


def find_files(folder: Path, use_gitignore: bool = True) -> list[Path]:
    """The sorted, absolute paths of the source files under `folder`, each file once.

    They include what stands for source that cannot be reached: a folder that cannot be listed, and a link out of the
    project. `use_gitignore` matters only where git cannot be asked, and so nothing tells which files are tracked.
    """
    top = os.path.abspath(folder)
    real_top = os.path.realpath(top)
    chosen: dict[object, str] = {}
    for path in _walk(real_top, use_gitignore):
        chosen.setdefault(_identity(path), path)
    return sorted(Path(top, path[len(real_top) :].lstrip(os.sep)) for path in chosen.values())


def find_scripts(root: Path) -> list[Path]:
    """The Python scripts without a suffix, in the folders where projects keep them."""
    folders = [root / name for name in _SCRIPT_FOLDERS if not (root / name).is_symlink()]
    entries = [entry for folder in folders for name, entry in (_entries(str(folder)) or {}).items() if "." not in name]
    return [Path(entry) for entry in entries if entry.is_file(follow_symlinks=False) and _starts_python(entry.path)]


def _starts_python(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return _SHEBANG.match(file.readline(200)) is not None
    except OSError:
        return False


def _walk(top: str, use_gitignore: bool) -> Iterator[str]:
    """Yields real files before any that is reached through a link, so that the real path wins."""
    folders = [(top, _Filter(frozenset()))]
    links: list[str] = []
    while folders:
        folder, wanted = folders.pop()
        if (entries := _entries(folder)) is None:
            yield folder
            continue
        if folder != top and _is_generated(folder, entries, bool(wanted.listed)):
            continue
        if folder == top or ".git" in entries:
            wanted = _Filter(listed_by_git(folder))
        # An environment ignores all of itself.
        if use_gitignore and not wanted.listed and ".gitignore" in entries and "pyvenv.cfg" not in entries:
            wanted = wanted._replace(ignores=(*wanted.ignores, *read_ignores(folder)))
        below = []
        for name, entry in entries.items():
            is_folder = _is_folder(entry)
            may_be_source = not _is_skipped_name(name) if is_folder else _is_source_name(name)
            if not may_be_source or not wanted.admits(entry.path, is_folder):
                continue
            if entry.is_symlink():
                links.append(entry.path)
            elif is_folder:
                below.append((entry.path, wanted))
            else:
                yield entry.path
        folders += reversed(below)
    yield from (link for link in links if os.path.isfile(link) or _hides_source(link, top))


def _entries(folder: str) -> dict[str, os.DirEntry[str]] | None:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in sorted(entries, key=lambda entry: entry.name)}
    except OSError:
        return None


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


def _hides_source(link: str, top: str) -> bool:
    """Whether a link leads to a folder of source outside the project, and not to data or an environment."""
    if not leads_out(Path(link), project_root(Path(top))) or _is_generated(link, _entries(link) or {}):
        return False
    return any(any(map(_is_source_name, names)) for _, _, names in islice(os.walk(link), _MOST_LINKED_FOLDERS))


def _is_source_name(name: str) -> bool:
    # macOS keeps metadata in `._` files.
    return name.lower().endswith(_SUFFIXES) and not name.startswith("._") and name != f"{PORT}.py"


def _is_skipped_name(name: str) -> bool:
    return name in _NEVER_SOURCE or name.endswith((".egg-info", ".egg", ".dist-info"))


def _is_generated(folder: str, entries: dict[str, os.DirEntry[str]], is_listed: bool = False) -> bool:
    """Whether a folder is a virtual environment or build output, judged by what it holds and whether git lists it."""
    if "pyvenv.cfg" in entries or "conda-meta" in entries:
        return True
    parent, name = os.path.split(folder)
    if "__init__.py" in entries:
        return False
    if name in _ENVIRONMENT_NAMES:
        return name != "env" or any(os.path.exists(f"{folder}/{scripts}/activate") for scripts in ("bin", "Scripts"))
    # A build puts its copies of the source in folders below.
    if is_listed and any(map(_is_source_name, entries)):
        return False
    return name in _BUILD_NAMES and not os.path.exists(os.path.join(parent, "__init__.py"))
