"""Shares work among forked processes, which inherit everything that has been read."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# What a forked worker finds waiting for it.
_inherited: tuple[Callable[[Any], Any], Sequence[Any]]


def spread(function: Callable[[_Item], _Result], items: Sequence[_Item], jobs: int | None) -> Iterator[_Result]:
    """`map`, in up to `jobs` processes; None means one a core."""
    workers = min(jobs or _cores(), len(items))
    if workers < 2 or not hasattr(os, "fork"):
        yield from map(function, items)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    global _inherited
    _inherited = (function, items)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _end_quietly_on_interrupt)
    try:
        yield from pool.map(_run_inherited, range(len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
        del _inherited


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _end_quietly_on_interrupt() -> None:
    """Ctrl-C ends a worker without a word; the parent reports it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _run_inherited(number: int) -> Any:
    function, items = _inherited
    return function(items[number])
