"""The `gradfix` process, which `python -m gradfix` starts too."""

import atexit
import gc
import os
import sys


def run() -> None:
    """Loading makes no garbage and the system takes back all memory, so neither is worth cleaning up after."""
    status: object = None

    # The first to be registered runs last, after the handlers that remove temporary files.
    @atexit.register
    def leave() -> None:
        if isinstance(status, int):
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            os._exit(status)

    gc.disable()
    from gradfix.cli import main

    gc.freeze()
    gc.enable()
    try:
        main(prog_name="gradfix")
    except SystemExit as ending:
        status = ending.code
        raise


if __name__ == "__main__":
    run()
