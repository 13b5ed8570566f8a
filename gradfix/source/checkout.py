"""Asks git which files a checkout has."""

import os
from pathlib import Path

# A repository's own configuration could name a program for `core.fsmonitor`.
_LIST_FILES = ("git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
# A git hook sets these for its own repository.
_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def listed_by_git(folder: str) -> frozenset[str]:
    """The tracked and the unignored entries under `folder`, with their folders. Empty if git knows of none."""
    if not any(os.path.exists(above / ".git") for above in (Path(folder), *Path(folder).parents)):
        return frozenset()
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
    try:
        listing = subprocess.run(_LIST_FILES, cwd=folder, env=environment, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return frozenset()
    entries: set[str] = set()
    for name in os.fsdecode(listing).split("\0"):
        name = os.path.normpath(name)
        while name not in ("", ".") and name not in entries:
            entries.add(name)
            name = os.path.dirname(name)
    return frozenset(os.path.join(folder, name) for name in entries)
