"""Notices what happens outside the main thread: an error that ends another thread, and child processes."""

import multiprocessing.process
import os
import subprocess
import sys
import threading

from . import MYPY
from .patching import replace
from .session import frames_of

if MYPY:
    from .hints import Any, Wrapper
    from .session import Session

LIBRARIES = os.path.dirname(os.path.abspath(os.__file__)) + os.sep


def is_own_code(path):
    # type: (str) -> bool
    return bool(path) and not path.startswith(LIBRARIES) and "-packages" + os.sep not in path


def watch_threads_and_children(session):
    # type: (Session) -> None
    def on_thread_start(start, thread):
        # type: (Wrapper, Any) -> Any
        replace(thread, "run", lambda run: run_thread(thread, run))
        return start(thread)

    def run_thread(thread, run):
        # type: (Any, Wrapper) -> Any
        try:
            return run()
        except Exception as error:
            # A library's own thread, such as a logger's, may die without harm to the training.
            if any(is_own_code(path) for path, _ in frames_of(error, sys.exc_info()[2])):
                session.note_crash(error, sys.exc_info()[2])
            raise
        finally:
            vars(thread).pop("run", None)

    def on_child(start, *args, **kwargs):
        # type: (Wrapper, *Any, **Any) -> Any
        session.seen["has_children"] = True
        return start(*args, **kwargs)

    def on_bootstrap(bootstrap, worker, *args, **kwargs):
        # type: (Wrapper, Any, *Any, **Any) -> Any
        replace(worker, "run", run_worker)
        return bootstrap(worker, *args, **kwargs)

    def run_worker(run):
        # type: (Wrapper) -> Any
        """In a fork, which has the probe. Its parent may go on, and end as if all were well."""
        try:
            return run()
        except Exception as error:
            trace = sys.exc_info()[2]
            if any(is_own_code(path) for path, _ in frames_of(error, trace)):
                noted = dict(session.note_error(error, trace), scenes=session.examine_crash(trace))
                session.report.write("crash-in-child", error=noted)
            raise

    replace(threading.Thread, "start", on_thread_start)
    process = getattr(multiprocessing.process, "BaseProcess", None) or vars(multiprocessing.process)["Process"]
    replace(process, "_bootstrap", on_bootstrap)
    for owner, name in ((process, "start"), (subprocess.Popen, "_execute_child"), (os, "system"), (os, "fork")):
        replace(owner, name, on_child)
