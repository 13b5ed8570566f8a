"""Runs code in a copy of the process, where nothing that it changes, draws or writes reaches the script."""

import os
import pickle
import signal
import stat
import threading

from .. import MYPY
from ..patching import or_none
from ..pytorch import RUNS_LEGACY_FUNCTIONS, torch

if MYPY:
    from ..hints import Any, Callable

DESCRIPTORS = "/proc/self/fd"
# Those of DataLoader and tqdm, on which no Function depends.
IDLE_THREADS = ("QueueFeederThread", "TMonitor")


class Lost(Exception):
    """The copy raised an error, crashed or ran out of time."""


def can_fork():
    # type: () -> bool
    """A fork has only the thread that made it: not an old autograd engine's, nor a GPU's, nor a process group's."""
    if RUNS_LEGACY_FUNCTIONS or not os.path.isdir(DESCRIPTORS) or torch.cuda.is_initialized():
        return False
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return False
    others = [thread for thread in threading.enumerate() if thread is not threading.current_thread()]
    return all(thread.name in IDLE_THREADS or type(thread).__name__ in IDLE_THREADS for thread in others)


class Fork(object):
    """A copy of the process as it is now. It sleeps until `result` is called, and then calls `work`."""

    def __init__(self, work):
        # type: (Callable[[], Any]) -> None
        self.owner, self.process = os.getpid(), 0
        (waking, self.wake), (self.answer, answering) = os.pipe(), os.pipe()
        self.process = os.fork()
        if not self.process:
            serve(work, waking, answering)
        os.close(waking)
        os.close(answering)

    def result(self):
        # type: () -> Any
        try:
            os.write(self.wake, b"!")
            failure, value = pickle.loads(b"".join(iter(lambda: os.read(self.answer, 1 << 20), b"")))
        except (EOFError, OSError, pickle.UnpicklingError):
            failure = "it crashed or did not end"
        finally:
            self.discard()
        if failure:
            raise Lost(failure)
        return value

    def discard(self):
        # type: () -> None
        if self.process and os.getpid() == self.owner:
            process, self.process = self.process, 0
            os.close(self.wake)
            os.close(self.answer)
            or_none(os.kill)(process, signal.SIGKILL)
            or_none(os.waitpid)(process, 0)

    __del__ = discard


def isolated(work):
    # type: (Callable[[], Any]) -> Any
    return Fork(work).result()


def serve(work, waking, answering):
    # type: (Callable[[], Any], int, int) -> None
    try:
        unshare_files((waking, answering))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM, signal.SIGCHLD):
            signal.signal(number, signal.SIG_DFL)
        if os.read(waking, 1):
            torch.set_num_threads(1)  # the pool's threads did not come along
            try:
                answer = pickle.dumps((None, work()))
            except Exception as error:
                answer = pickle.dumps((summary(error), None))
            while answer:
                answer = answer[os.write(answering, answer) :]
    finally:
        os._exit(0)


def summary(error):
    # type: (Exception) -> str
    text = (str(error).splitlines() or [""])[0]
    return text if isinstance(error, Lost) else "%s: %s" % (type(error).__name__, text)


def unshare_files(kept):
    # type: (tuple[int, ...]) -> None
    """What is open for writing leads to the null device, and what is read gets a position of its own."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(map(int, os.listdir(DESCRIPTORS))).difference(kept, [null]):
        own = or_none(reopened)(descriptor)
        os.dup2(null if own is None else own, descriptor)


def reopened(descriptor):
    # type: (int) -> int | None
    import fcntl

    is_read = not fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
    if not (is_read and stat.S_ISREG(os.fstat(descriptor).st_mode)):
        return None
    own = os.open("%s/%d" % (DESCRIPTORS, descriptor), os.O_RDONLY)
    os.lseek(own, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
    return own
