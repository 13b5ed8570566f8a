"""Writes all the changes of a plan or none, even if the process is killed."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from gradfix.model import Change, GradfixError
from gradfix.output import staging
from gradfix.output.journal import REDO, UNDO, Entry, create_journal, entry_for, read_journal


def write_changes(changes: Sequence[Change], root: Path) -> None:
    """Stages every file, then renames them into place. On `GradfixError` the tree is as it was."""
    changes = [change for change in changes if change.is_new or change.before != change.after]
    if not changes:
        return
    root = Path(os.path.realpath(root))
    with _locked(root):
        if has_interrupted_write(root):
            raise GradfixError(f"an earlier write in {root} was interrupted; run the command again to finish it")
        staged = _prepare(changes)
        try:
            _commit(staged, root)
        except BaseException:
            _give_up(list(staged), root)
            raise
        with _explained("remove a temporary file in", root):
            _clean_up(list(staged), root / REDO)


def has_interrupted_write(root: Path) -> bool:
    return os.path.lexists(root / REDO) or os.path.lexists(root / UNDO)


def finish_interrupted_write(root: Path) -> int:
    """Finishes the write of a killed run and returns the number of files that took.

    A write that was still being staged, or one of whose waiting files has been edited since, is undone instead.
    """
    if not has_interrupted_write(root):
        return 0
    root = Path(os.path.realpath(root))
    with _locked(root), _explained("finish the interrupted write in", root):
        if os.path.lexists(root / UNDO):
            _undo(read_journal(root / UNDO), root)
        return _redo(read_journal(root / REDO), root) if os.path.lexists(root / REDO) else 0


def _prepare(changes: Sequence[Change]) -> dict[Entry, Change]:
    """One entry for each real file, however many links lead to it."""
    files: dict[object, tuple[Entry, Change]] = {}
    for given in changes:
        change = replace(given, path=Path(os.path.realpath(given.path)))
        if given.is_new:
            if os.path.lexists(given.path):
                raise _changed(given.path)
            files[change.path] = entry_for(change), change
            continue
        with _explained("write", given.path):
            status = change.path.stat()
            if not change.path.is_file() or change.path.read_bytes() != change.before:
                raise _changed(given.path)
            identity = (status.st_dev, status.st_ino or change.path)
            _, first = files.setdefault(identity, (entry_for(change), change))
        if first.after != change.after:
            raise GradfixError(f"{given.path} and {first.path} are one file, but need different changes")
    return dict(files.values())


def _commit(staged: dict[Entry, Change], root: Path) -> None:
    with _explained("write the journal in", root):
        create_journal(root / UNDO, list(staged))
    for entry, change in staged.items():
        with _explained("write", entry.path):
            staging.stage(entry, change)
    with _explained("write the journal in", root):
        os.replace(root / UNDO, root / REDO)
    for entry in staged:
        with _explained("write", entry.path):
            if not staging.can_install(entry):
                raise _changed(entry.path)
            staging.install(entry)


def _give_up(entries: list[Entry], root: Path) -> None:
    with _explained("undo the failed write, which the next `gradfix apply --write` will settle, in", root):
        _undo(entries, root)


def _redo(entries: list[Entry], root: Path) -> int:
    pending = [entry for entry in entries if staging.is_pending(entry)]
    edited = [entry for entry in pending if not staging.can_install(entry)]
    if edited and all(staging.can_restore(entry) for entry in entries if entry not in pending):
        _undo(entries, root)  # A class and its callers must not be left in different forms.
        return 0
    for entry in pending:
        if entry not in edited:
            staging.install(entry)
    _clean_up(entries, root / REDO)
    if edited:
        names = ", ".join(str(entry.path) for entry in edited)
        raise GradfixError(
            f"an interrupted write is now finished, except for files edited since: {names}; "
            "check that they agree with the rest, then run the command again"
        )
    return len(pending)


def _undo(entries: list[Entry], root: Path) -> None:
    if os.path.lexists(root / REDO):
        os.replace(root / REDO, root / UNDO)
    for entry in entries:
        if staging.can_restore(entry):
            staging.restore(entry)
    _clean_up(entries, root / UNDO)


def _clean_up(entries: list[Entry], journal: Path) -> None:
    for entry in entries:
        staging.clean_up(entry)
    if os.path.lexists(journal):
        journal.unlink()


def _changed(path: Path) -> GradfixError:
    return GradfixError(f"{path} changed since it was read, so nothing was written; run the command again")


@contextmanager
def _explained(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GradfixError(f"cannot {action} {path}: {error.strerror or error}") from error


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    """Keeps a second run from taking a live journal for an abandoned one. The lock ends with the process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    with _explained("open", root):
        descriptor = os.open(root, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems cannot lock.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
