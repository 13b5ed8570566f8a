"""Checks a project's files in batches, which can run side by side."""

from collections.abc import Iterator
from functools import partial

from gradfix.analysis.syntax import Project
from gradfix.engine.checking import Outcomes, Work, check_batch
from gradfix.engine.processes import spread

# Characters in a batch. Each of several starts with no conclusions, so no result depends on the process.
BATCH_SIZE = 2_200_000


def check_in_batches(project: Project, work: Work) -> Iterator[Outcomes]:
    def check_afresh(batch: Work) -> Outcomes:
        start_over()
        outcomes = check_batch(project, batch)
        start_over()
        return outcomes

    batches = list(_batches(project, work))
    start_over = project.forget if project.is_large else project.memo.clear
    is_alone = len(batches) == 1 and not project.is_large
    return spread(partial(check_batch, project) if is_alone else check_afresh, batches, project.settings.jobs)


def _batches(project: Project, work: Work) -> Iterator[Work]:
    batch: Work = {}
    size = 0
    for path, rules in work.items():
        batch[path] = rules
        size += len(project.text(path))
        if size > BATCH_SIZE:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch
