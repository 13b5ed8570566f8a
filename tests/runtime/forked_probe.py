"""Starts the probe in a fork of the test process, which spares each run the seconds that importing torch takes."""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
import threading

from gradfix.runtime import child

START_A_PROCESS = child.start_probe


def start_probe(command, environment, **popen):
    if command[0] != sys.executable or "pytest" in command:
        return START_A_PROCESS(command, environment, **popen)
    import torch._dynamo  # noqa: F401

    return Forked(command, environment, popen)


class Forked:
    """As much of `Popen` as gradfix uses."""

    def __init__(self, command, environment, popen):
        self.process = multiprocessing.get_context("fork").Process(
            target=_launch, args=(command, environment), kwargs=popen
        )
        self.process.start()
        self.pid = self.process.pid

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.join()

    def wait(self, timeout=None):
        self.process.join(timeout)
        if self.process.exitcode is None:
            raise subprocess.TimeoutExpired("probe", timeout)
        return self.process.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)


def _launch(command, environment, cwd=".", stdin=None, stdout=None, stderr=None, preexec_fn=None):
    os.setsid()
    os.chdir(cwd)
    for given, descriptor in ((stdout, 1), (stderr, 2)):
        os.dup2(descriptor if given is None else given, descriptor)
    sys.stdout, sys.stderr = (open(number, "w", buffering=1, closefd=False) for number in (1, 2))  # noqa: SIM115
    if preexec_fn:
        preexec_fn()
    os.environ.update(environment)
    sys.argv, sys.dont_write_bytecode, tempfile.tempdir = command[1:], True, None
    atexit._clear()
    try:
        runpy.run_path(command[1], run_name="__main__")
    finally:
        threading._shutdown()
        atexit._run_exitfuncs()
