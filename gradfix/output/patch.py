"""Changes as a unified diff that `git apply` and `patch -p1` accept."""

import io
import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from gradfix.model import Change, GradfixError
from gradfix.source.roots import marked_root

_CONTEXT = 3
# difflib is cubic at worst, so it only gets stretches with at most this many pairs of lines.
_MAX_PAIRS = 40_000
_MAX_ANCHOR_DEPTH = 8


class _Block(NamedTuple):
    """Old lines and the new lines that take their place."""

    old: range
    new: range


def patch_base(changes: Sequence[Change], here: Path) -> Path:
    """The folder that the paths start from: `here`, or the project's root, since git takes no path with `..`."""
    paths = [change.path.resolve() for change in changes]
    for base in (here, marked_root(paths[0])):
        if base and all(path.is_relative_to(base) for path in paths):
            return base
    return Path(os.path.commonpath([here, *paths]))


def make_patch(changes: Sequence[Change], base: Path) -> bytes:
    """One patch for all the changes, with `a/` and `b/` paths relative to `base`."""
    changed = [change for change in changes if change.before != change.after]
    patch = b"".join(line for change in changed for line in _file_patch(change, base))
    if patch:
        count_lines(patch)  # Raises if unidiff cannot read it.
    return patch


def count_lines(patch: bytes) -> tuple[int, int]:
    """How many lines a patch adds and removes."""
    if not patch:
        return 0, 0
    from unidiff.errors import UnidiffParseError
    from unidiff.patch import PatchSet

    try:
        files = PatchSet(io.StringIO(patch.decode("latin-1"), newline="\n"))
    except UnidiffParseError as error:
        raise GradfixError(f"the patch is malformed, which is a bug in gradfix: {error}") from error
    return files.added, files.removed


def _file_patch(change: Change, base: Path) -> Iterator[bytes]:
    # git refuses to patch a link, or a file beyond one.
    relative = os.path.relpath(os.path.realpath(change.path), os.path.realpath(base))
    name = os.fsencode(relative.replace(os.sep, "/"))
    yield b"--- " + (b"/dev/null" if change.is_new else _quote(b"a/" + name)) + b"\n"
    yield b"+++ " + _quote(b"b/" + name) + b"\n"
    old, new = io.BytesIO(change.before).readlines(), io.BytesIO(change.after).readlines()
    for hunk in _hunks(_differences(old, new, _Block(range(len(old)), range(len(new))))):
        for line in _hunk_lines(old, new, hunk):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quote(name: bytes) -> bytes:
    """A path as git writes it: quoted if it has unusual bytes, and followed by a tab if it has spaces."""
    if not os.fsdecode(name).isprintable() or b'"' in name or b"\\" in name:
        escaped = (bytes([byte]) if 32 <= byte < 127 and byte not in b'"\\' else b"\\%03o" % byte for byte in name)
        return b'"' + b"".join(escaped) + b'"'
    return name + b"\t" if b" " in name else name


def _hunks(blocks: Iterator[_Block]) -> list[list[_Block]]:
    hunks: list[list[_Block]] = []
    for block in blocks:
        if hunks and block.old.start - hunks[-1][-1].old.stop <= 2 * _CONTEXT:
            hunks[-1].append(block)
        else:
            hunks.append([block])
    return hunks


def _hunk_lines(old: list[bytes], new: list[bytes], blocks: list[_Block]) -> Iterator[bytes]:
    first, last = blocks[0], blocks[-1]
    lead, trail = min(_CONTEXT, first.old.start), min(_CONTEXT, len(old) - last.old.stop)
    position = first.old.start - lead
    old_range = _format_range(position, last.old.stop + trail)
    yield b"@@ -%s +%s @@\n" % (old_range, _format_range(first.new.start - lead, last.new.stop + trail))
    for block in blocks:
        yield from (b" " + line for line in old[position : block.old.start])
        yield from (b"-" + old[index] for index in block.old)
        yield from (b"+" + new[index] for index in block.new)
        position = block.old.stop
    yield from (b" " + line for line in old[position : position + trail])


def _format_range(start: int, stop: int) -> bytes:
    return b"%d" % stop if stop - start == 1 else b"%d,%d" % (start + (stop > start), stop - start)


def _differences(old: list[bytes], new: list[bytes], block: _Block, depth: int = 0) -> Iterator[_Block]:
    """Splits a long stretch at lines that both sides share, and leaves the short ones to difflib."""
    left, right = block = _trim(old, new, block)
    if not left and not right:
        return
    before, after = old[left.start : left.stop], new[right.start : right.stop]
    if len(left) * len(right) <= _MAX_PAIRS:
        for tag, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
            if tag != "equal":
                yield _Block(left[a:b], right[c:d])
    elif depth < _MAX_ANCHOR_DEPTH and (anchors := _anchors(before, after)):
        a = c = 0
        for b, d in [*anchors, (len(left), len(right))]:
            if a < b or c < d:
                yield from _differences(old, new, _Block(left[a:b], right[c:d]), depth + 1)
            a, c = b + 1, d + 1
    else:
        yield block


def _trim(old: list[bytes], new: list[bytes], block: _Block) -> _Block:
    a, b, c, d = block.old.start, block.old.stop, block.new.start, block.new.stop
    while a < b and c < d and old[a] == new[c]:
        a, c = a + 1, c + 1
    while a < b and c < d and old[b - 1] == new[d - 1]:
        b, d = b - 1, d - 1
    return _Block(range(a, b), range(c, d))


def _anchors(old: list[bytes], new: list[bytes]) -> list[tuple[int, int]]:
    """Pairs of equal lines, in order on both sides, from the lines whose number of copies did not change."""
    old_counts, new_counts = Counter(old), Counter(new)
    places: dict[bytes, list[int]] = {}
    for index in reversed(range(len(new))):
        if old_counts[new[index]] == new_counts[new[index]]:
            places.setdefault(new[index], []).append(index)
    return _longest_rising([(index, places[line].pop()) for index, line in enumerate(old) if line in places])


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    tails: list[int] = []
    lengths = []
    for _, value in pairs:
        length = bisect_left(tails, value)
        tails[length : length + 1] = [value]
        lengths.append(length)
    chain: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - len(chain) - 1:
            chain.append(pair)
    return chain[::-1]
