"""The state that the hooks share during one run, and the report at its end."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback

from . import MYPY
from .frames import place_of, user_file, user_frame
from .log import Log
from .patching import Tags, or_none, replace
from .pytorch import torch
from .subjects import NEVER, Leaf, Subject

if MYPY:
    from .hints import Any, Callable, Record, Wrapper
    from .subjects import Call, Site

ERRORS = 20


class Running(threading.local):
    """The custom Functions whose forward or backward is running in this thread."""

    def __init__(self):
        # type: () -> None
        self.calls = []  # type: list[Call]


class Session(object):
    """`seen` goes into the report as it is, and any hook may add to it."""

    def __init__(self, options, report):
        # type: (Record, Log) -> None
        self.options = options
        self.report = report
        self.numbers = Log(os.path.join(options["folder"], "numbers.jsonl")) if options["numbers"] else None
        self.process = os.getpid()
        self.running = Running()
        self.subjects = {}  # type: dict[Any, Subject]
        self.by_class, self.class_files, self.fates, self.names = Tags(), Tags(), Tags(), Tags()
        self.awaited = {}  # type: dict[Leaf, Any]  # weak references to parameters that have had no gradient yet
        self.examine_crash = lambda trace: []  # type: Callable[[Any], list[Record]]
        self.passes = 0
        self.last_news = 0  # the last pass before which a call did something new, or had an input cut off
        self.in_pass = None  # type: list[Subject] | None  # whose backward the running pass has called
        self.builds_graph = False  # whether the running pass has called a checked backward under `create_graph`
        self.random_state = None  # type: Any
        self.errors = []  # type: list[Record]
        self.ending = {"how": "finished"}  # type: Record
        self.seen = {}  # type: Record
        self.last_words = []  # type: list[Callable[[], None]]  # what runs between the script's end and the report
        self.finished = False
        self.told_of_fork = False
        replace(os, "_exit", self.on_exit)

    def observing(self):
        # type: () -> bool
        """Not in a forked worker, and not while the JIT records every operation."""
        return os.getpid() == self.process and not self.finished and not torch._C._get_tracing_state()

    def note_unobserved_pass(self):
        # type: () -> None
        if os.getpid() != self.process and not self.told_of_fork:
            self.told_of_fork = True
            self.report.write("pass-in-child")

    def subject(self, cls):
        # type: (Any) -> Subject
        subject = self.by_class.get(cls)  # type: Subject | None
        if subject is None:
            subject = Subject(cls, self.class_files)
            # A factory may define the same class anew on every call.
            subject = self.subjects.setdefault((cls.__name__, subject.facts["forward_at"]), subject)
            self.by_class.put(cls, subject)
        return subject

    def fate(self, leaf):
        # type: (Any) -> Leaf
        fate = self.fates.get(leaf)  # type: Leaf | None
        if fate is None:
            fate = Leaf()
            self.fates.put(leaf, fate)
        return fate

    def note_call(self, subject, site, kind):
        # type: (Subject, Site, str) -> None
        subject.facts["forward"] += 1
        first = site.facts["first_pass"].get(kind, NEVER)
        if first == NEVER or site.cuts:
            site.facts["first_pass"][kind] = min(first, self.passes)
            self.last_news = self.passes

    def end_test(self):
        # type: () -> None
        """The backward passes of later tests have nothing to do with the calls of this one."""
        for subject in list(self.subjects.values()):
            for site in list(subject.sites.values()):
                first_pass = site.facts["first_pass"]
                first_pass.update({kind: NEVER for kind in first_pass if first_pass[kind] == self.passes})

    def note_random_state(self):
        # type: () -> None
        """Draws before the first layer runs only set up weights and data, which are compared as values."""
        if self.numbers and self.random_state is None:
            self.random_state = torch.get_rng_state()

    def note_error(self, error, trace, phase=None, subject=None):
        # type: (BaseException, Any, str | None, Subject | None) -> Record
        """Keep an error with its innermost context: a test runner may catch it before the probe can."""
        message = traceback.format_exception_only(type(error), error)
        text = "".join(message[-1:] if isinstance(error, SyntaxError) else message).strip()
        text = text.decode("utf-8", "replace") if isinstance(text, bytes) else text
        for known in self.errors:
            if known["message"] == text and known["identity"] == id(error):
                return known
        frames = frames_of(error, trace)
        place = frames[-1] if frames else place_of(user_frame(sys._getframe()))
        function = subject and [subject.facts["name"], subject.facts["forward_at"]]
        noted = {"identity": id(error), "message": text, "place": place, "frames": frames}  # type: Record
        noted.update(phase=phase, function=function)
        self.errors = self.errors[-ERRORS:] + [noted]
        if subject is not None:
            subject.facts["error"] = subject.facts["error"] or noted
        return noted

    def note_crash(self, error, trace):
        # type: (BaseException, Any) -> None
        """The first error that nothing caught, in any thread, is what the script died of."""
        if self.ending["how"] != "crashed":
            self.ending = {"how": "crashed", "errors": [self.note_error(error, trace)]}
            self.ending["errors"][0]["scenes"] = self.examine_crash(trace)

    def note_gradients(self):
        # type: () -> None
        for fate, reference in list(self.awaited.items()):
            if getattr(reference(), "grad", None) is not None:
                fate.has_gradient = True
                del self.awaited[fate]

    def finish(self):
        # type: () -> None
        if self.finished or os.getpid() != self.process:
            return
        self.finished = True
        for action in self.last_words:
            action()
        functions = [
            dict(subject.facts, sites=[site.describe() for site in subject.sites.values()])
            for subject in self.subjects.values()
        ]
        self.report.write(
            "end", ending=self.ending, passes=self.passes, functions=functions, errors=self.errors, **self.seen
        )

    def on_exit(self, original, status):
        # type: (Wrapper, int) -> None
        self.finish()
        original(status)

    def stop(self, how):
        # type: (str) -> None
        """Leave at once. An exception could be swallowed, or make the script save a half-trained model."""
        if os.getpid() == self.process:
            if self.finished:
                return
            if self.ending["how"] != "crashed":
                self.ending["how"] = how
            self.finish()
            if hasattr(signal, "SIGCHLD") and threading.current_thread().name == "MainThread":
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # DataLoader raises when a worker dies
            for worker in multiprocessing.active_children():
                worker.terminate()
            for stream in (sys.stdout, sys.stderr):
                or_none(lambda stream: stream.flush())(stream)
        os._exit(1 if os.getpid() == self.process and self.ending.get("errors") else 0)  # a test has already failed


def frames_of(error, trace):
    # type: (BaseException, Any) -> list[Any]
    """The places in the user's code that the error passes through, the innermost last."""
    frames, frame = [], trace and trace.tb_frame.f_back  # type: list[Any], Any
    while frame is not None:
        frames.insert(0, place_of(frame))
        frame = frame.f_back
    while trace is not None:
        frames.append((user_file(trace.tb_frame.f_code), trace.tb_lineno))
        trace = trace.tb_next
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((os.path.abspath(error.filename), error.lineno or 1))
    return [place for place in frames if place[0]]
