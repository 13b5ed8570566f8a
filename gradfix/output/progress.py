"""A progress bar on standard error, for runs that take a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

_SECONDS_BEFORE_SHOWING = 0.7


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A function that shows how far the run is, or None where there is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    bar = click.progressbar(length=1, label="Checking", show_eta=False, show_pos=True, file=sys.stderr)
    due = time.monotonic() + _SECONDS_BEFORE_SHOWING

    def show(done: int, total: int) -> None:
        if time.monotonic() >= due:
            # Each round of fixes adds checks.
            bar.length, bar.finished = total, False
            bar.update(done - bar.pos)

    try:
        yield show
    finally:
        if bar.pos:
            bar.render_finish()
