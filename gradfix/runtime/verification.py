"""`gradfix verify`: two runs, before and after a migration, and the first difference between them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from gradfix import engine
from gradfix.model import Change, Finding, Spot
from gradfix.runtime import child, kernel, revision, verify_notes
from gradfix.runtime.comparison import Comparison, Difference, Verdict
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.needed_repairs import Attempt
from gradfix.runtime.observations import Line, Observations, Record, read_records
from gradfix.runtime.old_code import OldCode, Request
from gradfix.runtime.rounding import with_spreads
from gradfix.runtime.tensors import Tolerance

# One PyTorch repeats itself exactly; two of them round differently.
_ATOL_SAME_TORCH = 1e-8
_ATOL_OTHER_TORCH = 1e-6


@dataclass(frozen=True, slots=True)
class Verification:
    """`counts` says how much was found equal; `never_ran` lists the converted Functions that were not checked.

    `places` counts the changed statements, or is None if no code changed. `repairs` are those that "before" needed.
    """

    request: Request
    before: Observations
    after: Observations
    tolerance: Tolerance
    counts: Mapping[str, int]
    difference: Difference | None
    never_ran: tuple[tuple[str, Line], ...]
    notes: tuple[str, ...]
    places: int | None
    repairs: tuple[Spot, ...]

    @property
    def verdict(self) -> Verdict:
        if self.difference:
            return self.difference.verdict
        return Verdict.NOTHING_COMPARED if self.why_unproven else Verdict.EQUAL

    @property
    def why_unproven(self) -> str | None:
        """Why the lack of a difference says nothing about the migration."""
        # Forward calls alone prove nothing about a script that was stopped on its way to the gradients.
        if "interrupted" in (self.before.ending, self.after.ending) and not self.counts.get("steps"):
            return "a run was interrupted before its first backward pass"
        if reason := self.after.why_unchecked:
            return reason
        for function in () if self.request.script.is_test_run else self.after.functions:
            if function.error and (function.every_call_failed or function.every_backward_failed):
                return (
                    f"`{function.name}` raised an error every time, which the script caught ({function.error.message})"
                )
        if not any(self.counts.values()):
            return "the script ran no custom Function and no backward pass"
        if self.places is not None and self.after.reached == frozenset():
            return "the numbers agree, but no changed statement ran, apart from definitions and imports"
        return None

    @property
    def emulated(self) -> bool:
        return self.request.old_python is None and not self.before.runs_legacy

    @property
    def exit_code(self) -> int:
        return 0 if self.verdict is Verdict.EQUAL else 1


def verify(request: Request, say: Callable[[str], None]) -> Verification:
    """`say` is given progress and warnings, a line at a time."""
    commit = revision.resolve(request.project, request.base) if request.base is not None else None
    if warning := kernel.warning():
        say(warning)
    with child.scratch_folder() as scratch:
        old = OldCode(request, commit, scratch)
        new = Mirror.fresh(request.project, scratch)
        changes, changed, converted = _migration(request, old)
        new.apply(changes)
        places = new.changed_places(old.pristine, changed)
        first = old.run(say)
        before = first.run
        # After Ctrl-C, the second run goes as far as the first one came.
        steps = max(before.passes, 1) if before.ending == "interrupted" else request.script.steps
        marks = {str(path): lines for path, lines in places.items()}
        watching = child.Watching(numbers=True, across_releases=request.old_python is not None, marks=marks)
        after = child.run_contained(replace(request.script, steps=steps), new, watching)
        comparison, difference = _compare(request, first, new, after)
        if _may_be_rounding(difference, before, after):
            say("The runs differ; a third one shows whether rounding accounts for that.")
            third = Mirror.fresh(request.project, scratch)
            third.apply(changes)
            child.run_contained(replace(request.script, steps=steps), third, replace(watching, disturb=True))
            comparison, difference = _compare(request, first, new, after, third)
        notes = [] if changed else ["The migration changes no file, so both runs used the same code."]
        notes += verify_notes.about_runs(before, after)
        if difference is None:
            notes += verify_notes.blind_spots(comparison, before, first.mirror)
        else:
            difference = _with_withheld_repairs(difference, old, first, new, after)
            notes += verify_notes.about_difference(comparison, difference, after)

    ran = {(first.mirror.original(path), name) for function in before.functions for path, name in function.lineage}
    return Verification(
        request,
        before,
        after,
        comparison.tolerance,
        comparison.counts,
        difference,
        never_ran=tuple((name, line) for name, line in converted if (line.path, name) not in ran),
        notes=tuple(notes),
        places=sum(map(len, places.values())) if places else None,
        repairs=tuple(sorted(first.repairs)),
    )


def _migration(request: Request, old: OldCode) -> tuple[tuple[Change, ...], set[Path], list[tuple[str, Line]]]:
    """What the working tree still lacks, the files that differ, and the Functions that were converted."""
    if request.base is None:
        plan = engine.plan([request.project], request.settings)
        converted = _legacy_classes(finding for finding in plan.findings if finding.fixed)
        return plan.changes, {change.path for change in plan.changes}, list(converted)
    legacy = _legacy_classes(old.plan(replace(request.settings, select=("GF101",), ignore=())).findings)
    placed = ((name, old.pristine.on_disk(line)) for name, line in legacy)
    return (), old.restored, [(name, line) for name, line in placed if line.path in old.restored]


def _legacy_classes(findings: Iterable[Finding]) -> Iterator[tuple[str, Line]]:
    for finding in findings:
        named = re.match(r"\s*class\s+(\w+)", finding.source_line)
        if finding.code == "GF101" and named:
            yield named[1], Line(finding.path, finding.line)


def _may_be_rounding(difference: Difference | None, before: Observations, after: Observations) -> bool:
    mismatch = difference and not difference.repair and difference.mismatch
    return bool(mismatch and not mismatch.shapes and before.torch != after.torch and not after.failed)


def _compare(
    request: Request, old: Attempt, new: Mirror, after: Observations, disturbed: Mirror | None = None
) -> tuple[Comparison, Difference | None]:
    before = old.run
    same_torch = before.torch == after.torch
    default_atol = _ATOL_SAME_TORCH if same_torch else _ATOL_OTHER_TORCH
    cut_short = after.ending == "interrupted" or (before.ending, after.ending) == ("interrupted", "steps")
    comparison = Comparison(
        Tolerance(request.rtol, default_atol if request.atol is None else request.atol),
        names=(_function_names(before), _function_names(after)),
        same_torch=same_torch,
        partial=(before.ending == "interrupted", cut_short or after.failed),
    )
    events = with_spreads(_recording(new), _recording(disturbed)) if disturbed else _recording(new)
    difference = comparison.first_difference(_recording(old.mirror), events) or _crash(after, comparison.step)
    if difference and difference.line:
        difference = replace(difference, line=new.on_disk(old.mirror.on_disk(difference.line)))
    return comparison, difference


def _recording(mirror: Mirror) -> Iterator[Record]:
    return read_records(mirror.folder / "numbers.jsonl")


def _with_withheld_repairs(
    difference: Difference, old: OldCode, first: Attempt, new: Mirror, after: Observations
) -> Difference:
    """Find out whether the repairs of code that runs today make the difference, and whether they are meant to."""
    withheld = old.available - first.repairs
    if not withheld or after.failed or difference.repair:
        return difference
    second = old.attempt(old.available)
    if second.run.failed or _compare(old.request, second, new, after)[1]:
        return difference
    codes = ", ".join(sorted({spot.code for spot in withheld}))
    cause = f"It comes from a repair of code that also runs without it ({codes}); --old-python shows which is right."
    settings = old.request.settings
    is_old = settings.from_torch or settings.from_python == 2 or any(spot.code == "GF301" for spot in first.repairs)
    return replace(difference, verdict=Verdict.REPAIRED if is_old else Verdict.BROKEN, cause=cause)


def _function_names(run: Observations) -> frozenset[str]:
    return frozenset(function.name for function in run.functions if not function.is_module)


def _crash(after: Observations, step: int) -> Difference | None:
    if not after.failed:
        return None
    error = after.errors[0] if after.ending == "crashed" else None
    function = error.function.name if error and error.function else None
    message = f'the script fails in the "after" run: {after.failure}'
    return Difference(Verdict.BROKEN, step, function, error.line if error else None, message=message)
