"""Revives a script, and gathers what came of it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from gradfix.model import Finding, Plan
from gradfix.runtime import child, kernel
from gradfix.runtime.observations import Line, Observations
from gradfix.runtime.revival.attempts import Attempt, statement_line
from gradfix.runtime.revival.findings import failure_finding, fault_findings, on_disk
from gradfix.runtime.revival.rounds import INTERRUPTED, Request, Rounds
from gradfix.runtime.wording import refusals

_EVIDENCE = " A run showed this."


@dataclass(frozen=True, slots=True)
class Revival:
    """The plan holds the findings of the runs too. `from_runs` are its repairs that `apply` would not have made, and
    `unreached` those of its remaining findings whose code never ran. `failure` is one of these remaining ones."""

    plan: Plan
    runs: int
    run: Observations | None
    is_revived: bool = False
    stopped: str | None = None
    failure: Finding | None = None
    from_runs: tuple[Finding, ...] = ()
    unreached: frozenset[Finding] = frozenset()
    changed: int = 0
    changed_and_ran: int = 0
    output: tuple[str, ...] = ()

    @property
    def is_interrupted(self) -> bool:
        return self.stopped == INTERRUPTED


def revive(request: Request, say: Callable[[str], None]) -> Revival:
    """`say` is given progress and warnings, a line at a time. Nothing is written."""
    if warning := kernel.warning():
        say(warning)
    with child.scratch_folder() as scratch:
        rounds = Rounds(request, scratch, say)
        rounds.finish()
        if rounds.best is None or rounds.watched is None:
            return Revival(rounds.unguided, rounds.runs, None, stopped=rounds.stopped)
        return _gathered(rounds, rounds.best, rounds.watched)


def _gathered(rounds: Rounds, best: Attempt, watched: Attempt) -> Revival:
    plan, unguided = best.proposal.plan, rounds.unguided
    known = {(found.path, found.code, found.message) for found in (*unguided.findings, *unguided.remaining)}
    fixed_anyway = {(found.path, found.line, found.code) for found in unguided.findings if found.fixed}

    def with_evidence(found: Finding) -> Finding:
        is_new = (
            (found.path, found.line, found.code) not in fixed_anyway
            if found.fixed
            else (found.path, found.code, found.message) not in known
        )
        return replace(found, message=found.message + _EVIDENCE) if is_new else found

    is_cut_off = best.run.ending == "interrupted"
    failure = None if is_cut_off else failure_finding(best, rounds.request)
    reported = {(found.path, found.line, found.code) for found in plan.remaining}
    faults = [
        found
        for found in fault_findings(watched, rounds.request)
        if (found.path, found.line, found.code) not in reported
    ]
    shown = [*dict.fromkeys(faults), *filter(None, [failure])]
    findings, remaining = (tuple(map(with_evidence, listed)) for listed in (plan.findings, plan.remaining))
    reached = {Line(watched.mirror.original(path), number) for path, number in watched.run.reached or ()}
    notes = (*plan.notes, *_notes(rounds, best))
    return Revival(
        Plan((*findings, *(on_disk(found, best) for found in shown)), (*remaining, *shown), plan.changes, notes),
        rounds.runs,
        best.run,
        is_revived=not (best.has_failed or is_cut_off or best.setup.is_watched),
        stopped=rounds.stopped,
        failure=failure,
        from_runs=tuple(found for found in findings if found.fixed and found.message.endswith(_EVIDENCE)),
        unreached=frozenset(
            found
            for found in remaining
            if statement_line(best.proposal, found.path, found.line) in watched.marked - reached
        ),
        changed=len(watched.changed),
        changed_and_ran=len(watched.changed & reached),
        output=tuple(best.output) if best.has_failed and best.run.ending != "crashed" else (),
    )


def _notes(rounds: Rounds, best: Attempt) -> Iterator[str]:
    run = best.run
    if run.cut_loops:
        yield f"This was a rehearsal, which cut short the loops at {', '.join(run.cut_loops)}; --full does not."
    if not all(map(math.isfinite, run.losses)):
        yield "A loss is NaN or infinite."
    if rounds.is_in_doubt:
        yield "The error may come from that shortening: a longer run did not get there in time."
    if best.setup.pretend_gpu:
        yield "The script has no working branch for the CPU, so it was told of a GPU. It needs one to run by itself."
    for url in run.skipped_downloads:
        yield f"The rehearsal went without the pretrained weights at {url}, which a real run downloads."
    if not best.has_failed and not run.passes and run.ending == "finished":
        yield f"No backward pass was seen{': ' + run.why_unchecked if run.why_unchecked else ''}."
    yield from refusals(run)
