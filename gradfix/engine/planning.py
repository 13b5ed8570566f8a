"""Plans each project under the given paths, and joins the results."""

import gc
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

from gradfix.analysis.syntax import Project
from gradfix.codemods.rule import Rule
from gradfix.config import selected_rules
from gradfix.engine.processes import spread
from gradfix.engine.rounds import Progress, Run
from gradfix.engine.targets import targets_by_root
from gradfix.model import Plan, Settings

_RECURSION_LIMIT = 4000
# Bytes of source.
_WORTH_A_POOL = 1_000_000


def plan(
    paths: Iterable[str | PathLike[str]], settings: Settings | None = None, progress: Progress | None = None
) -> Plan:
    """Find what is wrong in these files and folders, and work out the changes that repair it. Nothing is written.

    `progress` is told how many files have been checked, and how many checks are foreseen.
    Raises `GradfixError` for a missing path or an unknown rule.
    """
    settings = settings or Settings()
    with _tuned_interpreter():
        rules = selected_rules(settings)
        targets = targets_by_root(list(map(Path, paths)), settings)
        counter = _Counter(sum(map(len, targets.values())), progress)
        return _joined(list(_plan_each(targets, settings, rules, counter)))


def plan_and_projects(root: Path, settings: Settings) -> tuple[Plan, list[Project]]:
    """A plan, with the projects as it leaves them. It takes one process, so that they hold all that was asked."""
    rules, alone = selected_rules(settings), replace(settings, jobs=1)
    projects = [Project(folder, files, alone) for folder, files in targets_by_root([root], settings).items()]
    with _tuned_interpreter():
        return _joined([Run(project, rules, lambda *_: None).finish() for project in projects]), projects


def _joined(plans: Sequence[Plan]) -> Plan:
    return Plan(
        findings=tuple(finding for part in plans for finding in part.findings),
        remaining=tuple(finding for part in plans for finding in part.remaining),
        changes=tuple(change for part in plans for change in part.changes),
        notes=tuple(dict.fromkeys(note for part in plans for note in part.notes)),
    )


def _plan_each(
    targets: dict[Path, list[Path]], settings: Settings, rules: Sequence[Rule], counter: "_Counter"
) -> Iterator[Plan]:
    """Many small projects share the processes. A large one uses them for its own files."""

    def plan_project(root: Path, jobs: int | None, progress: Progress) -> Plan:
        project = Project(root, targets[root], replace(settings, jobs=jobs))
        found = Run(project, rules, progress).finish()
        # A lone project's trees are left to the collector, which a command that is about to end never runs.
        if len(targets) > 1:
            project.forget()
        return found

    sizes = {root: sum(map(_size, files)) for root, files in targets.items()} if len(targets) > 1 else {}
    total = sum(sizes.values())
    if total < _WORTH_A_POOL or max(sizes.values()) > total / 2:
        yield from (plan_project(root, settings.jobs, counter.advance) for root in targets)
        return
    # The largest go first, so that no process is left working alone at the end.
    roots, plans = sorted(targets, key=lambda root: -sizes[root]), {}
    results = spread(lambda root: plan_project(root, 1, lambda *_: None), roots, settings.jobs)
    for root, found in zip(roots, results, strict=True):
        counter.advance(len(targets[root]), 0)
        plans[root] = found
    yield from (plans[root] for root in targets)


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


@contextmanager
def _tuned_interpreter() -> Iterator[None]:
    """Trees hold no garbage, and the collector would walk them over and over. Values are followed by recursion."""
    was_collecting, limit = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if was_collecting:
            gc.enable()


class _Counter:
    def __init__(self, total: int, progress: Progress | None) -> None:
        self.done, self.total, self._progress = 0, total, progress

    def advance(self, checked: int, added: int) -> None:
        self.done += checked
        self.total += added
        if self._progress:
            self._progress(self.done, self.total)
