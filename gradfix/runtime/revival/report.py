"""Shows a Revival as text or as JSON."""

import math
from collections.abc import Iterator

from gradfix.model import Finding, Safety
from gradfix.output import text
from gradfix.output.formats import finding_fields
from gradfix.output.terminal import printable
from gradfix.runtime.observations import Record
from gradfix.runtime.revival.outcome import Revival
from gradfix.runtime.wording import counted, versions


def as_text(revival: Revival, is_written: bool) -> Iterator[str]:
    plan, run = revival.plan, revival.run
    if repairs := text.reasons(plan):
        yield from ("", "Repaired:" if is_written else "The patch repairs:", *repairs)
    if revival.from_runs:
        yield "Of these, the runs showed the need for:"
        for found in revival.from_runs:
            unsafe = " (an unsafe fix, made because the run died here)" * (found.fix is Safety.UNSAFE)
            yield f"  {text.location(found)}: {found.code} {found.rule}{unsafe}"
    left = _left(revival, is_written)
    for heading, wanted in (("Left, in code that never ran:", False), ("Left:", True)):
        if listed := [found for found, has_run in left if has_run is wanted]:
            yield from ("", heading, *map(text.describe, listed))
    if revival.output:
        yield from ("", "The script's last output:", *(f"    {printable(line)}" for line in revival.output))
    yield ""
    if run and run.losses:
        yield f"First losses: {', '.join(f'{loss:.5g}' for loss in run.losses)}."
    if revival.changed:
        yield f"{revival.changed_and_ran} of {counted(revival.changed, 'changed statement')} ran."
    yield from (f"Note: {printable(note)}" for note in plan.notes)
    yield printable(f"{_verdict(revival)}: {_conclusion(revival)}.")


def as_json(revival: Revival, is_written: bool, patch: str | None) -> Record:
    run, left = revival.run, _left(revival, is_written)
    unplaced = {"message": _conclusion(revival), "code": None, "path": None, "line": None}
    failure = finding_fields(left[-1][0]) if revival.failure else unplaced
    return {
        "verdict": _verdict(revival),
        "message": _conclusion(revival),
        "runs": revival.runs,
        "failure": None if revival.is_revived else failure,
        "findings": [{**finding_fields(found), "ran": has_run} for found, has_run in left],
        "repaired": [finding_fields(found) for found in revival.plan.findings if found.fixed],
        "steps": run.passes if run else 0,
        "losses": [loss if math.isfinite(loss) else None for loss in (run.losses if run else ())],
        "changed": {"places": revival.changed, "ran": revival.changed_and_ran},
        "written": is_written,
        "patch": patch,
        "notes": list(revival.plan.notes),
    }


def _left(revival: Revival, is_written: bool) -> list[tuple[Finding, bool]]:
    """Each finding that is left, placed in the file as it now is, and whether its code ran. The failure is last."""
    plan = revival.plan
    unreached = {(found.path, found.code, found.message) for found in revival.unreached}
    if is_written:
        return [(found, found not in revival.unreached) for found in plan.remaining]
    return [
        (found, (found.path, found.code, found.message) not in unreached) for found in plan.findings if not found.fixed
    ]


def _verdict(revival: Revival) -> str:
    return "runs" if revival.is_revived else "stuck"


def _conclusion(revival: Revival) -> str:
    run = revival.run
    passes = counted(run.passes, "backward pass", "backward passes") if run else "no run"
    if run and revival.is_revived:
        return f"the script ran to its end, with {passes} ({versions(run)})"
    if revival.is_interrupted:
        return f"interrupted after {counted(revival.runs, 'run')}; nothing was written"
    if revival.stopped:
        return f"gradfix stopped because {revival.stopped}; the script had come to {passes}"
    return f"the script stops after {passes}" + ("" if revival.failure or not run else f": {run.failure}")
