"""The paths of a command line become projects, each with the files that may be reported and written."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from gradfix.config import path_matcher
from gradfix.model import GradfixError, Settings
from gradfix.source.discovery import find_files
from gradfix.source.roots import INSTALL_FOLDERS, leads_out, marked_root, project_root


def targets_by_root(paths: Iterable[Path], settings: Settings) -> dict[Path, list[Path]]:
    is_excluded = path_matcher(settings.exclude, settings.base)
    found: dict[Path, set[Path]] = defaultdict(set)
    given = list(map(_existing, paths))
    for path in given:
        root = _root_for(path)
        files = find_files(path) if path.is_dir() else [path]
        checkouts = _Checkouts(root) if not marked_root(path) else None
        for file in files:
            # What a link out of the project leads to is repaired in its own project, if it was given too.
            is_given_too = leads_out(file, root) and any(map(file.resolve().is_relative_to, given))
            if not is_excluded(file) and not is_given_too:
                found[checkouts[file.parent] if checkouts is not None else root].add(file)
    # Paths given one by one may lie in a project that another of them opens wider.
    for root in sorted(found, key=lambda path: -len(path.parts)):
        wider = next((above for above in root.parents if above in found), None)
        if wider and not (root / ".git").exists():
            found[wider] |= found.pop(root)
    return {root: sorted(found[root], key=str) for root in sorted(found)}


def _existing(given: Path) -> Path:
    try:
        return given.resolve(strict=True)
    except (OSError, RuntimeError, ValueError) as error:
        raise GradfixError(f"{given}: {getattr(error, 'strerror', None) or error}") from None


def _root_for(path: Path) -> Path:
    """Where nothing marks the root, a folder beside the working directory's own scripts belongs with them."""
    root, here = project_root(path), Path.cwd().resolve()
    is_shared = here == Path.home() or here.name in INSTALL_FOLDERS
    is_a_part = root.parent == here and not is_shared and not marked_root(path) and any(here.glob("*.py"))
    return here if is_a_part else root


class _Checkouts(dict[Path, Path]):
    """In a plain folder of checkouts, each is a project of its own. Maps a folder to its root."""

    def __init__(self, root: Path) -> None:
        super().__init__({root: root})
        self._root = root

    def __missing__(self, folder: Path) -> Path:
        above = self[folder.parent] if folder.is_relative_to(self._root) else self._root
        self[folder] = folder if above == self._root and (folder / ".git").exists() else above
        return self[folder]
