"""The newest PyTorch that existed when a checkout's Python files were last changed."""

from bisect import bisect_right
from datetime import date
from pathlib import Path

from gradfix.analysis.age.pins import Release
from gradfix.analysis.syntax import Project, per_run
from gradfix.source.checkout import last_python_commit, untracked_files

# The first day on which each release, or its preview, could be installed.
_RELEASED = {
    date(2016, 9, 1): (0, 1),
    date(2017, 7, 28): (0, 2),
    date(2017, 12, 1): (0, 3),
    date(2018, 4, 22): (0, 4),
    date(2018, 10, 2): (1, 0),
    date(2019, 4, 29): (1, 1),
    date(2019, 8, 8): (1, 2),
    date(2019, 10, 10): (1, 3),
    date(2020, 1, 15): (1, 4),
    date(2020, 4, 21): (1, 5),
    date(2020, 7, 28): (1, 6),
}
_YOUNG = date(2020, 10, 27)


def release_in_history(project: Project) -> tuple[Release, date] | None:
    """A young history proves nothing, since old code is copied and committed anew."""
    day = None if project.lasting.get(forget_history) else last_python_commit(project.root)
    days = list(_RELEASED)
    return (_RELEASED[days[bisect_right(days, day) - 1]], day) if day and days[0] <= day < _YOUNG else None


@per_run
def files_without_history(project: Project) -> frozenset[Path]:
    return untracked_files(project.root)


def forget_history(project: Project) -> None:
    """Look at the project as it will be once today's changes are committed."""
    project.lasting[forget_history] = True
