"""Shares the files among as many processes as help."""

import os
from collections.abc import Iterator

from gradfix.analysis.project import Project
from gradfix.engine.checking import Outcomes, Work, check_batch

# Characters in a batch. Each starts with no conclusions, so the result does not depend on which process takes it.
_BATCH_SIZE = 1_000_000

# What a forked worker finds waiting for it.
_inherited: tuple[Project, list[Work]]


def check_in_batches(project: Project, work: Work) -> Iterator[Outcomes]:
    batches = list(_batches(project, work))
    jobs = min(project.settings.jobs or _cores(), len(batches))
    if jobs > 1 and hasattr(os, "fork"):
        return _in_parallel(project, batches, jobs)
    return (check_batch(project, each) for each in batches)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(project: Project, work: Work) -> Iterator[Work]:
    batch: Work = {}
    size = 0
    for path, rules in work.items():
        batch[path] = rules
        size += len(project.text(path))
        if size > _BATCH_SIZE:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _in_parallel(project: Project, batches: list[Work], jobs: int) -> Iterator[Outcomes]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    global _inherited
    _inherited = (project, batches)
    try:
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
            yield from pool.map(_check_inherited_batch, range(len(batches)))
    finally:
        del _inherited


def _check_inherited_batch(number: int) -> Outcomes:
    project, batches = _inherited
    return check_batch(project, batches[number])
