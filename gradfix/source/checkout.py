"""Asks git which files a checkout has, and when they were last changed."""

import os
from datetime import UTC, date, datetime
from pathlib import Path

# A repository's own configuration could name a program for `core.fsmonitor`.
_LIST_NEW_FILES = ("git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--exclude-standard")
_LAST_COMMIT = ("git", "log", "-1", "--no-show-signature", "--format=%at %ct", "--", "*.py", "*.ipynb")
# A git hook sets these for its own repository.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def listed_by_git(folder: str) -> frozenset[str]:
    """The tracked and the unignored entries under `folder`, with their folders. Empty if git knows of none."""
    entries: set[str] = set()
    for name in os.fsdecode(_ask((*_LIST_NEW_FILES, "--cached"), folder)).split("\0"):
        name = os.path.normpath(name)
        while name not in ("", ".") and name not in entries:
            entries.add(name)
            name = os.path.dirname(name)
    return frozenset(os.path.join(folder, name) for name in entries)


def untracked_files(folder: Path) -> frozenset[Path]:
    """The files under `folder` that git neither tracks nor ignores."""
    return frozenset(folder / name for name in os.fsdecode(_ask(_LIST_NEW_FILES, str(folder))).split("\0") if name)


def last_python_commit(folder: Path) -> date | None:
    """The day of the last commit that touched Python code under `folder`."""
    times = [int(word) for word in _ask(_LAST_COMMIT, str(folder)).split() if word.isdigit() and len(word) <= 10]
    return datetime.fromtimestamp(max(times), UTC).date() if times else None


def _ask(command: tuple[str, ...], folder: str) -> bytes:
    """What git prints. It is nothing outside a checkout, or if git fails."""
    if not any(os.path.exists(above / ".git") for above in (Path(folder), *Path(folder).parents)):
        return b""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
    try:
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return b""
