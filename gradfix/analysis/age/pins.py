"""The oldest and the newest release of a library that the project's dependency files allow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gradfix.analysis.age.requirements import Wish, wishes_in
from gradfix.analysis.syntax import Module, Project, per_module

if TYPE_CHECKING:
    from packaging.requirements import Requirement

Release = tuple[int, int]

_OTHER_NAMES = {"torch": "(?:py)?torch|pytorch[-_][cg]pu"}
# The old idioms were gone by this release.
MAINTAINED = (1, 7)
# Markers are judged for one platform, so that the findings do not depend on the machine.
_TODAY = {
    "python_version": "3.11",
    "python_full_version": "3.11.0",
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_machine": "x86_64",
}
_LAST_MINOR = {0: 4, 1: 13}


class Bounds(NamedTuple):
    """None stands for no bound. `folder` holds the files that say so. `is_binding` if a plain install obeys them."""

    oldest: Release | None = None
    newest: Release | None = None
    folder: Path | None = None
    is_binding: bool = True


class _Range(NamedTuple):
    oldest: Release | None
    newest: Release | None
    is_optional: bool
    is_conditional: bool
    applies_today: bool


@per_module
def bounds_of(module: Module, library: str) -> Bounds:
    """What the nearest folder that bounds `torch`, `numpy` or another library allows."""
    return bounds_at(module.project, module.path.parent, library)


def requires_at_least(module: Module, library: str, release: Release) -> bool:
    oldest = bounds_of(module, library).oldest
    return oldest is not None and oldest >= release


def supports_older_than(module: Module, library: str, release: Release) -> bool:
    """Whether the project goes on running on a release before this one, and so must do without its new names.

    One that pins an old PyTorch is being moved off that release, and off the libraries beside it.
    """
    oldest, torch = bounds_of(module, library).oldest, bounds_of(module, "torch").newest
    return oldest is not None and oldest < release and (torch is None or torch >= MAINTAINED)


def bounds_at(project: Project, folder: Path, library: str) -> Bounds:
    # Fixes do not touch dependency files.
    known: dict[tuple[Path, str], Bounds] = project.lasting.setdefault(bounds_at, {})
    if (folder, library) not in known:
        listed: dict[Path, list[Wish]] = project.lasting.setdefault(wishes_in, {})
        if folder not in listed:
            listed[folder] = list(wishes_in(folder))
        parsed = list(_parsed(listed[folder], library))
        oldest, newest = _allowed(parsed)
        is_top = folder == project.root or not folder.is_relative_to(project.root)
        own = Bounds(oldest, newest, folder, _is_binding(parsed))
        known[folder, library] = own if oldest or newest or is_top else bounds_at(project, folder.parent, library)
    return known[folder, library]


def _is_binding(parsed: list[_Range]) -> bool:
    """A pin under a condition binds if its marker holds today, or if the other branch has one too."""
    pins = [wish for wish in parsed if wish.newest and not wish.is_optional]
    return len(set(pins)) > 1 or any(wish.applies_today for wish in pins)


def _allowed(parsed: list[_Range]) -> tuple[Release | None, Release | None]:
    needed = [wish for wish in parsed if not wish.is_optional]
    ranges = [(wish.oldest, wish.newest) for wish in needed or parsed]
    oldest = min((low for low, _ in ranges if low), default=None)
    newest = max((high for _, high in ranges if high), default=None)
    # A bare `torch` in setup.py agrees with a pin elsewhere. A newer requirement does not, nor a bare alternative.
    is_conditional = all(wish.is_conditional for wish in needed if wish.newest)
    is_open = is_conditional and not all(high for _, high in ranges)
    lows = [wish.oldest for wish in parsed if wish.oldest]
    if newest and (is_open or max(lows, default=newest) > newest):
        return oldest, None
    return oldest, newest


def _parsed(wishes: list[Wish], library: str) -> Iterator[_Range]:
    name = re.compile(rf"\s*(?:{_OTHER_NAMES.get(library, library)})(?![\w.-])", re.IGNORECASE)
    for text, is_optional, is_conditional in wishes:
        if name.match(text):
            # Most projects name no release, and are spared this import.
            from packaging.requirements import Requirement

            with suppress(ValueError, KeyError):
                requirement = Requirement(text.strip())
                marker = requirement.marker
                is_extra = "extra ==" in str(marker)
                applies = not is_conditional and (not marker or marker.evaluate(_TODAY))
                yield _Range(*_range(requirement), is_optional or is_extra, is_conditional or bool(marker), applies)


def _range(requirement: Requirement) -> tuple[Release | None, Release | None]:
    lows, highs = list[Release](), list[Release]()
    for clause in requirement.specifier:
        if not (digits := re.match(r"v?(\d+(?:\.\d+)*)", clause.version)):
            continue
        numbers = [int(part) for part in digits[1].split(".")]
        major, minor, patch = [*numbers, 0, 0][:3]
        if clause.operator in (">", ">=", "~=", "==", "==="):
            lows.append((major, minor))
        if clause.operator == "<" and not patch:
            highs.append((major, minor - 1) if minor else _last_of(major - 1))
        elif clause.version == f"{major}.*" or (clause.operator == "~=" and len(numbers) == 2):
            highs += [_last_of(major)] if clause.operator != "!=" else []
        elif clause.operator in ("<", "<=", "~=", "==", "==="):
            highs.append((major, minor))
    return max(lows, default=None), min(highs, default=None)


def _last_of(major: int) -> Release:
    return major, _LAST_MINOR.get(major, 99)
