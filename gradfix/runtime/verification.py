"""`gradfix verify`: two runs, before and after a migration, and the first difference between them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from gradfix import engine
from gradfix.model import Change, Finding, GradfixError, Guidance, Plan, Settings, Spot
from gradfix.runtime import child, kernel, revision, verify_notes
from gradfix.runtime.comparison import Comparison, Difference, Verdict
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.needed_repairs import Attempt, run_with_needed_repairs
from gradfix.runtime.observations import Line, Observations, read_records
from gradfix.runtime.tensors import Tolerance
from gradfix.runtime.wording import location

# One PyTorch repeats itself exactly; two of them round differently.
_ATOL_SAME_TORCH = 1e-8
_ATOL_OTHER_TORCH = 1e-6


@dataclass(frozen=True, slots=True)
class Request:
    """Without `base`, the migration is the one that `settings` would make of the project."""

    script: child.Script
    project: Path
    settings: Settings
    base: str | None = None
    old_python: str | None = None
    rtol: float = 1e-4
    atol: float | None = None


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
        old = _OldCode(request, commit, scratch)
        new = Mirror.fresh(request.project, scratch)
        changed, converted = _migration(request, old, new)
        places = new.changed_places(old.pristine, changed)
        first = old.run(say)
        before = first.run
        # After Ctrl-C, the second run goes as far as the first one came.
        steps = max(before.passes, 1) if before.ending == "interrupted" else request.script.steps
        marks = {str(path): lines for path, lines in places.items()}
        watching = child.Watching(numbers=True, across_releases=request.old_python is not None, marks=marks)
        after = child.run_contained(replace(request.script, steps=steps), new, watching)
        comparison, difference = _compare(request, first, new, after)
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


class _OldCode:
    """The code before the migration. `pristine` is a mirror of it in which nothing runs."""

    def __init__(self, request: Request, commit: str | None, scratch: Path) -> None:
        self.request, self._commit, self._scratch = request, commit, scratch
        self.restored: set[Path] = set()
        self.pristine = self._mirror()

    def _mirror(self) -> Mirror:
        mirror = Mirror.fresh(self.request.project, self._scratch)
        if self._commit:
            self.restored = revision.restore(mirror, self._commit, self.request.script.path, self._scratch)
        return mirror

    def _planned_path(self, path: Path) -> Path:
        return self.pristine.twin(path) if self._commit else path

    def plan(self, settings: Settings) -> Plan:
        base = self._planned_path((settings.base or Path.cwd()).resolve())
        return engine.plan([self._planned_path(self.request.project)], replace(settings, base=base))

    def _repair(self, only: frozenset[Spot] | None) -> tuple[frozenset[Spot], tuple[Change, ...]]:
        """Functions are left as they are: they are what the emulation checks."""
        settings = self.request.settings
        only = only and frozenset(spot._replace(path=self._planned_path(spot.path)) for spot in only)
        plan = self.plan(replace(settings, ignore=(*settings.ignore, "GF1"), guidance=Guidance(only)))
        made = (
            Spot(self.pristine.original(found.path), found.line, found.code) for found in plan.findings if found.fixed
        )
        return frozenset(made), plan.changes

    @cached_property
    def available(self) -> frozenset[Spot]:
        return frozenset() if self.request.old_python else self._repair(None)[0]

    def attempt(self, wanted: frozenset[Spot]) -> Attempt:
        request, mirror = self.request, self._mirror()
        made, changes = self._repair(wanted) if self.available else (wanted, ())
        mirror.apply(replace(change, path=self.pristine.original(change.path)) for change in changes)
        script = replace(request.script, python=request.old_python or request.script.python)
        across = request.old_python is not None
        run = child.run_contained(
            script, mirror, child.Watching(numbers=True, emulate=not across, across_releases=across)
        )
        return Attempt(wanted | made, {self.pristine.original(change.path): change for change in changes}, mirror, run)

    def run(self, say: Callable[[str], None]) -> Attempt:
        attempt = run_with_needed_repairs(self.attempt, self.available, say)
        run = attempt.run
        if not run.failed:
            return attempt
        line = run.errors[0].line if run.ending == "crashed" else None
        where = f" at {location(attempt.mirror.on_disk(line))}" if line else ""
        hint = "" if self.request.old_python else "\nIf it needs an old PyTorch, give one with --old-python."
        raise GradfixError(f'the script fails in the "before" run, on PyTorch {run.torch}{where}: {run.failure}{hint}')


def _migration(request: Request, old: _OldCode, new: Mirror) -> tuple[set[Path], list[tuple[str, Line]]]:
    """The files that differ, and the Functions that were converted. Without a base, this also migrates `new`."""
    if request.base is None:
        plan = engine.plan([request.project], request.settings)
        new.apply(plan.changes)
        converted = _legacy_classes(finding for finding in plan.findings if finding.fixed)
        return {change.path for change in plan.changes}, list(converted)
    legacy = _legacy_classes(old.plan(replace(request.settings, select=("GF101",), ignore=())).findings)
    placed = ((name, old.pristine.on_disk(line)) for name, line in legacy)
    return old.restored, [(name, line) for name, line in placed if line.path in old.restored]


def _legacy_classes(findings: Iterable[Finding]) -> Iterator[tuple[str, Line]]:
    for finding in findings:
        named = re.match(r"\s*class\s+(\w+)", finding.source_line)
        if finding.code == "GF101" and named:
            yield named[1], Line(finding.path, finding.line)


def _compare(request: Request, old: Attempt, new: Mirror, after: Observations) -> tuple[Comparison, Difference | None]:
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
    recordings = (read_records(mirror.folder / "numbers.jsonl") for mirror in (old.mirror, new))
    difference = comparison.first_difference(*recordings) or _crash(after, comparison.step)
    if difference and difference.line:
        difference = replace(difference, line=new.on_disk(old.mirror.on_disk(difference.line)))
    return comparison, difference


def _with_withheld_repairs(
    difference: Difference, old: _OldCode, first: Attempt, new: Mirror, after: Observations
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
