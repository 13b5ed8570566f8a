"""The steps that write one file: stage it, put it in place, take it back, clean up."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from gradfix.model import Change
from gradfix.output.journal import Entry, digest


def stage(entry: Entry, change: Change) -> None:
    """Puts both contents beside the file, so that neither finishing nor undoing needs free space."""
    if entry.is_new:
        _create(entry.new_copy, change.after, 0o666)
        _create(entry.old_copy, b"", 0o666)
        return
    _write_copy(entry.new_copy, change.after, entry.path)
    if not entry.in_place:
        with suppress(OSError):  # Some file systems have no hard links.
            os.link(entry.path, entry.old_copy)
            return
    _write_copy(entry.old_copy, change.before, entry.path)


def is_pending(entry: Entry) -> bool:
    """Whether the new content has yet to be put in place."""
    return os.path.lexists(entry.new_copy) and not _holds(entry.path, entry.after)


def can_install(entry: Entry) -> bool:
    """Whether the staged copy is sound, and the file holds nothing that would be lost."""
    return _holds(entry.new_copy, entry.after) and _is_untouched(entry)


def can_restore(entry: Entry) -> bool:
    return _holds(entry.old_copy, entry.before) and _is_untouched(entry)


def install(entry: Entry) -> None:
    _put(entry, entry.new_copy)


def restore(entry: Entry) -> None:
    if entry.is_new:
        entry.path.unlink(missing_ok=True)
    elif not _holds(entry.path, entry.before):
        _put(entry, entry.old_copy)


def clean_up(entry: Entry) -> None:
    for copy in (entry.new_copy, entry.old_copy):
        if os.path.lexists(copy):
            copy.unlink()


def _create(copy: Path, data: bytes, mode: int) -> None:
    with open(copy, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _write_copy(copy: Path, data: bytes, original: Path) -> None:
    _create(copy, data, 0o600)  # Private until it has the original's mode.
    status = original.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(copy, owner, group)
    shutil.copystat(original, copy)
    os.utime(copy)


def _put(entry: Entry, copy: Path) -> None:
    if not entry.in_place:
        os.replace(copy, entry.path)
        return
    # A rename would part the file from its other names. Blank lines keep it valid until it is cut to length.
    data = copy.read_bytes()
    with open(entry.path, "r+b") as file:
        file.write(data.ljust(os.fstat(file.fileno()).st_size, b"\n"))
        file.flush()
        file.truncate(len(data))
        os.fsync(file.fileno())


def _is_untouched(entry: Entry) -> bool:
    """Whether the file is as this write found it or left it."""
    if entry.is_new:
        return not os.path.lexists(entry.path) or _holds(entry.path, entry.after)
    content = _read(entry.path)
    if content is None:
        return False
    return digest(content) in (entry.before, entry.after) or (entry.in_place and _is_half_written(entry, content))


def _is_half_written(entry: Entry, content: bytes) -> bool:
    """Whether `content` is the start of one version written over the other."""
    old, new = _read(entry.old_copy), _read(entry.new_copy)
    if old is None or new is None:
        return False
    for top, under in ((new, old), (old, new)):
        pairs = enumerate(zip(content, top.ljust(len(under), b"\n"), strict=False))
        written = next((index for index, (got, wanted) in pairs if got != wanted), max(len(top), len(under)))
        if len(content) >= len(under) and content[written:] == under[written:]:
            return True
    return False


def _holds(path: Path, expected: str) -> bool:
    content = _read(path)
    return content is not None and digest(content) == expected


def _read(path: Path) -> bytes | None:
    """The content of a regular file; None for a link, a device or a missing file."""
    try:
        return path.read_bytes() if stat.S_ISREG(path.lstat().st_mode) else None
    except (FileNotFoundError, NotADirectoryError):
        return None
