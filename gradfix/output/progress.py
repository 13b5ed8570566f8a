"""A progress bar on standard error, for runs that take a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BEFORE_SHOWING = 0.7
_WIDTH = 30


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """A function that shows how far the run is, or None where there is no terminal. The bar is wiped afterwards."""
    if not sys.stderr.isatty():
        yield None
        return
    started, shown = time.monotonic(), ""

    def show(done: int, total: int) -> None:
        nonlocal shown
        if time.monotonic() - started >= _SECONDS_BEFORE_SHOWING:
            shown = f"Checking [{'#' * (_WIDTH * done // max(total, 1)):{_WIDTH}}] {done}/{total}"
            print(f"\r{shown}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
