"""Checks a large project's files in batches, which can run side by side."""

from collections.abc import Iterator

from gradfix.analysis.syntax import Project
from gradfix.engine.checking import Outcomes, Work, check_batch
from gradfix.engine.processes import spread

# Characters in a batch. Each starts with no conclusions, so no result depends on the process.
BATCH_SIZE = 2_200_000


def check_in_batches(project: Project, work: Work) -> Iterator[Outcomes]:
    def check_afresh(batch: Work) -> Outcomes:
        project.forget()
        outcomes = check_batch(project, batch)
        project.forget()
        return outcomes

    if not project.is_large:
        # Processes would each work out what all its files share, which takes them as long as it takes one.
        return iter([check_batch(project, work)])
    return spread(check_afresh, list(_batches(project, work)), project.settings.jobs)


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
