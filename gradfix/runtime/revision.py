"""Takes a mirror of the working tree back to a git revision."""

import os
import shutil
import subprocess
from pathlib import Path

from gradfix.model import GradfixError
from gradfix.runtime.mirror import Mirror

_LARGEST_RESTORED = 1 << 20  # a larger file that is not Python is data, and both runs read today's
_REGULAR_FILE = "100"


def resolve(project: Path, revision: str) -> str:
    """The commit that `revision` names."""
    _git(project, "rev-parse", "--git-dir", failure=f"--base needs a git repository, and {project} is not in one")
    query = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    return _git(project, *query, failure=f"no such revision: {revision}").decode().strip()


def restore(mirror: Mirror, commit: str, script: Path | None, scratch: Path) -> set[Path]:
    """Undo in the mirror what has changed since `commit`, and return those paths.

    Untracked files stay, and so does a script that is newer than the commit: it may have been written for this check.
    """
    changed = set()
    for path, mode, blob in _differences(mirror.project, commit, scratch):
        if mode.startswith(_REGULAR_FILE):
            if path.suffix == ".py" or int(_git(mirror.project, "cat-file", "-s", blob)) <= _LARGEST_RESTORED:
                mirror.write(path, _git(mirror.project, "cat-file", "blob", blob))
                changed.add(path)
            # A module that has since become a package would be hidden by it.
            if path.suffix == ".py" and not path.exists() and (path.with_suffix("") / "__init__.py").exists():
                mirror.write(path.with_suffix("") / "__init__.py", None)
        elif int(mode) == 0 and path.suffix == ".py" and path != script:
            mirror.write(path, None)
            changed.add(path)
    return changed


def _differences(project: Path, commit: str, scratch: Path) -> list[tuple[Path, str, str]]:
    """Each path that differs, with its mode and blob in the commit."""
    # `git diff` refreshes the index that it reads, so it gets a copy.
    index = project / os.fsdecode(_git(project, "rev-parse", "--git-path", "index").rstrip(b"\n"))
    copy = scratch / "index"
    if index.exists():
        shutil.copy2(index, copy)
    options = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules")
    fields = _git(project, "diff", *options, commit, "--", index=copy).split(b"\0")[:-1]
    headers = [header.decode().lstrip(":").split() for header in fields[::2]]
    return [
        (project / os.fsdecode(name), header[0], header[2]) for header, name in zip(headers, fields[1::2], strict=True)
    ]


def _git(project: Path, *arguments: str, failure: str | None = None, index: Path | None = None) -> bytes:
    environment = {**os.environ, "GIT_INDEX_FILE": str(index)} if index else None
    try:
        done = subprocess.run(["git", *arguments], cwd=project, env=environment, capture_output=True, check=False)
    except OSError as error:
        raise GradfixError(f"--base needs git: {error.strerror}") from error
    if done.returncode:
        raise GradfixError(failure or f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
