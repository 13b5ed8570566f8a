"""Plans and runs in turn, until the script ends or nothing more can be repaired."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from gradfix.model import Change, GradfixError, Guidance, Plan, Settings
from gradfix.runtime import child
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.revival import remedies
from gradfix.runtime.revival.attempts import TURNS, Attempt, Setup, make_attempt
from gradfix.runtime.revival.proposals import Proposal
from gradfix.runtime.wording import counted, location

_LEAST_PATIENCE = 120  # seconds for a run that only has to show whether shortening made an error
INTERRUPTED = "interrupted"


@dataclass(frozen=True, slots=True)
class Request:
    script: child.Script
    project: Path
    settings: Settings
    full: bool = False
    most_runs: int = 40
    seconds: float | None = None
    shows_output: bool = False


class _Stopped(Exception):
    """Its argument says why."""


class Rounds:
    """`best` is the furthest attempt, and `watched` the last of its plan that noted which statements ran.

    `stopped` says what ended the work early, and `is_in_doubt` that shortening may be what makes the script fail.
    """

    def __init__(self, request: Request, scratch: Path, say: Callable[[str], None]) -> None:
        self.request, self._scratch, self._say = request, scratch, say
        self._deadline = request.seconds and time.monotonic() + request.seconds
        self._proposals: list[tuple[Guidance, Proposal]] = []
        self._tried: set[tuple[Change, ...]] = set()
        self._before_repairs: list[Attempt] = []
        self._longest = 0.0
        self.runs = 0
        self.stopped: str | None = None
        self.is_in_doubt = False
        self._start = Setup(turns=0 if request.full else TURNS)
        self.unguided: Plan = self._propose(self._start).plan
        self.best: Attempt | None = None
        self.watched: Attempt | None = None

    def finish(self) -> None:
        try:
            attempt = self._accept(self._run(self._start, "the migrated code"))
            if attempt.error and not attempt.frames and attempt.summary.startswith("ImportError: No module named"):
                raise GradfixError(attempt.summary)
            while following := self._next(attempt):
                attempt = self._accept(following)
            self._withdraw_idle_repairs(attempt)
        except _Stopped as stopped:
            self.stopped = stopped.args[0]
        except KeyboardInterrupt:
            self.stopped = INTERRUPTED

    def _withdraw_idle_repairs(self, last: Attempt) -> None:
        """Those that only led to another error in the same statement may have been the wrong ones."""
        for unrepaired in self._before_repairs:
            is_same_place = last.has_failed and unrepaired.frames_on_disk == last.frames_on_disk
            if (
                is_same_place
                and unrepaired.run.passes == last.run.passes
                and not remedies.lacks_something(last.summary)
            ):
                self._accept(unrepaired)
                return

    def _accept(self, attempt: Attempt) -> Attempt:
        self.best, self.watched = attempt, attempt if attempt.setup.is_watched else self.watched
        return attempt

    def _next(self, attempt: Attempt) -> Attempt | None:
        if longer := remedies.second_opinion(attempt):
            tried = self._run(longer, "longer loops, in case shortening made that error")
            if _is_further(tried, attempt):
                return tried
        informed = replace(attempt.informed, is_watched=True)
        if self._propose(informed).plan.changes not in self._tried:
            return self._run(informed, "repairs from the values seen")
        if attempt.has_failed:
            return self._repaired(attempt) or self._with_gpu(attempt) or self._lengthened(attempt)
        if not attempt.setup.is_watched:
            return None
        return self._with_gpu(attempt) or self._run(replace(informed, is_watched=False), "the result as it is")

    def _repaired(self, failed: Attempt) -> Attempt | None:
        """A repair stays only if it gets the script past its error."""
        asked = set()
        for setup in remedies.repairs(failed):
            proposal = self._propose(setup)
            asked |= proposal.questions - failed.proposal.questions
            if proposal.plan.changes not in self._tried:
                tried = self._run(setup, "a repair of that error")
                if _is_further(tried, failed) and not _is_broken(tried, failed):
                    self._before_repairs.append(failed)
                    return tried
        closer = remedies.closer_look(failed, asked)
        return self._run(closer, "a closer look at that statement") if closer else None

    def _with_gpu(self, attempt: Attempt) -> Attempt | None:
        run = attempt.run
        if attempt.setup.pretend_gpu or not run.asked_for_gpu or (run.passes and not attempt.has_failed):
            return None
        if attempt.error and remedies.is_of_the_code(attempt.error.message):
            return None
        tried = self._run(replace(attempt.informed, pretend_gpu=True, is_watched=True), "its branch for a GPU")
        is_better = _is_further(tried, attempt) and attempt.has_failed and tried.run.passes >= run.passes
        return tried if is_better or tried.run.passes > run.passes else None

    def _lengthened(self, failed: Attempt) -> Attempt | None:
        for setup in remedies.longer_runs(failed):
            patience = max(_LEAST_PATIENCE, 5 * self._longest)
            tried = self._run(setup, "fewer loops cut, in case shortening made that error", patience)
            if tried.run.ending == "interrupted":
                self.is_in_doubt = True
                return None
            # The same error with no loop cut is the script's own, which allows more repairs.
            if _is_further(tried, failed) or not tried.run.cut_loops:
                return tried
        return None

    def _propose(self, setup: Setup) -> Proposal:
        for guidance, proposal in self._proposals:
            if guidance == setup.guidance:
                return proposal
        proposal = Proposal.make(self.request.project, replace(self.request.settings, guidance=setup.guidance))
        self._proposals = [(setup.guidance, proposal), *self._proposals[:1]]
        return proposal

    def _run(self, setup: Setup, purpose: str, patience: float | None = None) -> Attempt:
        request, proposal = self.request, self._propose(setup)
        if self.runs == request.most_runs:
            raise _Stopped(f"it took {counted(self.runs, 'run')}, the most that --max-runs allows")
        start, out_of_time = time.monotonic(), f"it took {request.seconds} seconds, the most that --timeout allows"
        limits = [limit for limit in (patience, self._deadline and self._deadline - start) if limit is not None]
        if min(limits, default=1) <= 0:
            raise _Stopped(out_of_time)
        self.runs += 1
        self._tried.add(proposal.plan.changes)
        self._say(f"Run {self.runs}, with {purpose}...")
        mirror = Mirror.fresh(request.project, self._scratch)
        attempt = make_attempt(request.script, mirror, setup, proposal, min(limits, default=None), request.shows_output)
        seconds = time.monotonic() - start
        is_late = bool(limits) and seconds >= min(limits)
        if is_late:
            attempt = replace(attempt, run=replace(attempt.run, ending="interrupted"))
        self._say(f"  {_outcome(attempt)} ({seconds:.0f} s)")
        if attempt.run.ending == "interrupted" and not (is_late and min(limits) == patience):
            if self.best is None or purpose.startswith(("a repair", "repairs")):
                self._accept(attempt)
            raise _Stopped(out_of_time if is_late else INTERRUPTED)
        self._longest = self._longest if patience else max(self._longest, seconds)
        return attempt


def _is_further(tried: Attempt, failed: Attempt) -> bool:
    return not tried.has_failed or tried.failure != failed.failure


def _is_broken(tried: Attempt, failed: Attempt) -> bool:
    """Whether a repair makes the script fail sooner than it did."""
    is_sooner = tried.run.passes <= failed.run.passes and not tried.has_reached_its_goal
    return tried.has_failed and is_sooner


def _outcome(attempt: Attempt) -> str:
    passes = counted(attempt.run.passes, "backward pass", "backward passes")
    if attempt.run.ending == "interrupted":
        return f"stopped after {passes}"
    if not attempt.has_failed:
        return f"ended after {passes}"
    where = f" at {location(attempt.frames_on_disk[0])}" if attempt.frames else ""
    return f"failed after {passes}{where}: {attempt.summary}"
