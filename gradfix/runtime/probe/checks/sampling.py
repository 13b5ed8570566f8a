"""Picks the real calls to check, and keeps each as it was until its `backward` has run."""

import collections
import itertools
import os
import signal
import sys
import time
import weakref

from .. import MYPY
from ..calls import CallHooks
from ..frames import place_of
from ..patching import or_none
from ..pytorch import RUNS_LEGACY_FUNCTIONS, torch, under_transform
from ..tensors import as_tuple
from .examination import Examination
from .forks import Fork, can_fork, summary
from .replays import Replay, is_tensor
from .surfaces import sample_of

if MYPY:
    from ..cuts import CutHooks
    from ..hints import Any, Callable, Place, Record, Sequence, Wrapper
    from ..router import Router
    from ..session import Session
    from ..subjects import Call

# How many calls are checked: of one form in one pass, of one form, and from one line.
MOST_CALLS = (2, 4, 12)
LARGE = 100000  # elements, from which a call counts twice
MOST_TRIES = 32  # from one line, counting those whose backward never came or had nothing to check
MOST_FORKS = 16
SECONDS, SECONDS_PER_SECOND = 30, 1000  # a check's time, and what each second of the real `forward` adds to it


class Sample(object):
    """One call. Its tensors wait in files, so that the script's memory does not grow."""

    def __init__(self, path, replay, args):
        # type: (str, Replay, Sequence[Any]) -> None
        self.path = path
        self.replay = replay
        self.others = [None if is_tensor(value) else value for value in args]
        self.fork = None  # type: Fork | None
        self.refund = lambda: None  # type: Callable[[], None]
        self.real = []  # type: Sequence[Any]
        self.seconds = 0.0
        self.facts = {}  # type: Record

    def store(self, part, values):
        # type: (str, Sequence[Any]) -> None
        torch.save([torch.detach(value).clone() if is_tensor(value) else None for value in values], self.path + part)

    def take(self, part):
        # type: (str) -> Any
        return torch.load(self.path + part)

    def examine(self, tensors, in_fork):
        # type: (Sequence[Any], bool) -> list[Record]
        real, differentiable, seconds = self.take("facts")
        if in_fork:
            signal.alarm(int(SECONDS + SECONDS_PER_SECOND * seconds))
        values = [other if tensor is None else tensor for tensor, other in zip(tensors, self.others)]
        examination = Examination(self.replay, values, self.take("incoming"), in_fork)
        with torch.no_grad():
            return examination.verdicts(real, self.take("returned"), differentiable)

    def __del__(self):
        # type: () -> None
        self.refund()
        for part in ("values", "incoming", "returned", "facts") if self.facts.get("owner") == os.getpid() else ():
            or_none(os.remove)(self.path + part)


class CheckHooks(CallHooks):
    """Where the process cannot fork, the checks wait until the script has ended, when they can disturb nothing."""

    def __init__(self, session, cuts, router):
        # type: (Session, CutHooks, Router) -> None
        CallHooks.__init__(self, session, cuts)
        self.router = router
        self.counts = collections.Counter()  # type: collections.Counter[Any]
        self.numbers = itertools.count()
        self.forks = weakref.WeakSet()  # type: weakref.WeakSet[Fork]
        self.postponed = []  # type: list[Sample]
        self.accused = set()  # type: set[Any]
        session.last_words.append(self.examine_postponed)

    def forward(self, call, args, invoke, instance):
        # type: (Call, Sequence[Any], Wrapper, Any) -> Any
        call.subject.wanted.clear()  # following a method line by line would cost more than the check
        is_candidate = any(call.needs) and self.session.observing() and not under_transform()
        sample = or_none(self.sample)(call, args, invoke, instance) if is_candidate else None
        start = time.time()
        result = CallHooks.forward(self, call, args, invoke, instance)
        if sample is not None:
            sample.real, sample.seconds = or_none(sample_of)(as_tuple(result)), time.time() - start
            call.sample = sample
        return result

    def sample(self, call, args, invoke, instance):
        # type: (Call, Sequence[Any], Wrapper, Any) -> Sample | None
        site, counts = call.site, self.counts
        if counts["tries", site] >= MOST_TRIES or site in self.accused:
            return None
        form = tuple(map(form_of, args))
        keys = [(site, form, self.session.passes), (site, form), site]
        if any(counts[key] >= most for key, most in zip(keys, MOST_CALLS)):
            return None
        keys *= 1 + any(is_tensor(value) and value.numel() > LARGE for value in args)
        counts.update(keys + [("tries", site)])
        if RUNS_LEGACY_FUNCTIONS and isinstance(instance, torch.autograd.Function):
            invoke = on_fresh_copies(instance)
        path = os.path.join(self.session.options["folder"], "call-%d-" % next(self.numbers))
        sample = Sample(path, Replay(invoke, args), args)
        sample.facts.update(owner=os.getpid(), site=site)
        sample.refund = lambda: counts.subtract(keys)
        if len(self.forks) < MOST_FORKS and can_fork():
            sample.fork = Fork(lambda: self.examine_in_fork(sample, args))
            self.forks.add(sample.fork)
        else:
            sample.store("values", args)
        return sample

    def examine_in_fork(self, sample, args):
        # type: (Sample, Sequence[Any]) -> list[Record]
        self.router.discard_writes()
        return sample.examine([torch.detach(value) if is_tensor(value) else None for value in args], in_fork=True)

    def backward(self, call, gradients, run):
        # type: (Call | None, tuple[Any, ...], Callable[[], Any]) -> Any
        if call is None or call.sample is None or not self.session.observing():
            return CallHooks.backward(self, call, gradients, run)
        sample, call.sample = call.sample, None
        or_none(sample.store)("incoming", gradients)
        graphs = [index for index, gradient in enumerate(gradients) if is_tensor(gradient) and gradient.requires_grad]
        facts = [sample.real, graphs if torch.is_grad_enabled() else None, sample.seconds]
        self.session.builds_graph |= torch.is_grad_enabled()
        returns = []  # type: list[Place | None]
        result = CallHooks.backward(self, call, gradients, lambda: noting_returns(run, call.subject.backward, returns))
        or_none(sample.store)("returned", [(as_tuple(result)[slot:] or (None,))[0] for slot in sample.replay.needs])
        torch.save(facts, sample.path + "facts")
        sample.facts.update(subject=call.subject, returned_at=returns[-1] if returns else None)
        if sample.fork is None:
            self.postponed.append(sample)
        else:
            self.report(sample, sample.fork.result)
        return result

    def examine_postponed(self):
        # type: () -> None
        self.router.discard_writes()
        if self.postponed:
            for stream in (sys.stdout, sys.stderr):
                or_none(lambda stream: stream.flush())(stream)
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1 if stream is sys.stdout else 2)
        while self.postponed:
            self.examine_later(self.postponed.pop(0))

    def examine_later(self, sample):
        # type: (Sample) -> None
        def examine():
            # type: () -> list[Record]
            return sample.examine(sample.take("values"), in_fork=False)

        if sample.facts["site"] not in self.accused:
            self.report(sample, lambda: sample.replay.keeping_parameters(examine))

    def report(self, sample, examine):
        # type: (Sample, Callable[[], list[Record]]) -> None
        try:
            verdicts = examine()
        except Exception as error:
            failure = {"verdict": "unchecked", "reason": "replay-fails", "detail": summary(error)}
            verdicts = [dict(failure, argument=slot) for slot in sample.replay.needs]
        if any(verdict["verdict"] != "idle" for verdict in verdicts):
            sample.refund = lambda: None
        subject, site = sample.facts["subject"], sample.facts["site"]
        if any(verdict["verdict"] == "differs" for verdict in verdicts):
            self.accused.add(site)
        subject.facts["checks"] += [
            dict(verdict, place=site.facts["place"], returned_at=sample.facts["returned_at"]) for verdict in verdicts
        ]


def form_of(value):
    # type: (Any) -> Any
    """What may send a call down another branch."""
    if is_tensor(value):
        return value.shape, value.dtype, value.requires_grad, value.layout == torch.strided and value.is_contiguous()
    return value if isinstance(value, (int, str)) else type(value)


def on_fresh_copies(instance):
    # type: (Any) -> Wrapper
    """A legacy instance holds the state of one call."""
    cls = type(instance)  # type: Any
    state = {name: value for name, value in vars(instance).items() if name != "_gradfix_call"}

    def invoke(*values):
        # type: (*Any) -> Any
        fresh = cls.__new__(cls)
        vars(fresh).update(state)
        return fresh(*values)

    return invoke


def noting_returns(run, code, places):
    # type: (Callable[[], Any], Any, list[Place | None]) -> Any
    def on_event(frame, event, _):
        # type: (Any, str, Any) -> None
        if event == "return" and frame.f_code is code:
            places.append(place_of(frame))

    previous = sys.getprofile()
    sys.setprofile(on_event)
    try:
        return run()
    finally:
        sys.setprofile(previous)
