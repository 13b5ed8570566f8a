"""The `gradfix` process, which `python -m gradfix` starts too."""

import atexit
import gc
import os
import sys


def run() -> None:
    """Loading makes no garbage and the system takes back all memory, so neither is worth cleaning up after."""
    # The first to be registered runs last, after the handlers that remove temporary files.
    statuses: list[int] = []
    atexit.register(_leave, statuses)
    gc.disable()
    from gradfix.cli import main

    gc.freeze()
    gc.enable()
    try:
        main(prog_name="gradfix")
    except SystemExit as ending:
        statuses += [ending.code] if isinstance(ending.code, int) else []
        raise


def _leave(statuses: list[int]) -> None:
    for status in statuses:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status)


if __name__ == "__main__":
    run()
