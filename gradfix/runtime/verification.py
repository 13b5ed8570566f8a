"""`gradfix verify`: two runs, before and after a migration, and the first difference between them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from gradfix import engine
from gradfix.model import Finding, GradfixError, Plan, Settings
from gradfix.runtime import child, revision
from gradfix.runtime.comparison import Comparison, Difference, Verdict
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.observations import Function, Line, Observations, read_records
from gradfix.runtime.tensors import Tolerance
from gradfix.runtime.wording import location
from gradfix.source.roots import marked_root, project_root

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
    """`counts` says how much was found equal; `never_ran` lists the converted Functions that were not checked."""

    request: Request
    before: Observations
    after: Observations
    tolerance: Tolerance
    counts: Mapping[str, int]
    difference: Difference | None
    never_ran: tuple[tuple[str, Line], ...]
    notes: tuple[str, ...]

    @property
    def verdict(self) -> Verdict:
        if self.difference:
            return self.difference.verdict
        # Forward calls alone prove nothing about a script that was stopped on its way to the gradients.
        compared = self.counts.get("steps") if self.interrupted else any(self.counts.values())
        return Verdict.EQUAL if compared else Verdict.NOTHING_COMPARED

    @property
    def interrupted(self) -> bool:
        return "interrupted" in (self.before.ending, self.after.ending)

    @property
    def emulated(self) -> bool:
        return self.request.old_python is None and not self.before.runs_legacy

    @property
    def exit_code(self) -> int:
        return 0 if self.verdict is Verdict.EQUAL else 1


def find_project(script: child.Script) -> Path:
    """The project around the working directory, unless that is plainly no project and the script is in one."""
    cwd = Path.cwd()
    if script.path is None or marked_root(cwd):
        return project_root(cwd)
    around_script = project_root(script.path)
    if script.path.is_relative_to(cwd):
        return marked_root(script.path) or project_root(cwd)
    has_code = any(cwd.glob("*.py")) or any(cwd.glob("*/*.py"))
    return project_root(cwd) if has_code and not cwd.is_relative_to(around_script) else around_script


def verify(request: Request) -> Verification:
    commit = revision.resolve(request.project, request.base) if request.base is not None else None
    with child.scratch_folder() as scratch:
        old, new = (_mirror(request.project, scratch, name) for name in ("before", "after"))
        migration = _undo_migration(request, old, commit, scratch) if commit else _make_migration(request, new)
        if request.old_python is None:
            old.apply(_without_function_rules(old, request.settings).changes)

        before = _run_before(request, old)
        # After Ctrl-C, the second run goes as far as the first one came.
        steps = max(before.passes, 1) if before.ending == "interrupted" else request.script.steps
        after = _run(replace(request.script, steps=steps), new, emulate=False)
        comparison = _comparison(request, before, after)
        recordings = (read_records(mirror.top.parent / "numbers.jsonl") for mirror in (old, new))
        difference = comparison.first_difference(*recordings) or _crash(after, comparison.step)
        if difference and difference.line:
            difference = replace(difference, line=new.on_disk(old.on_disk(difference.line)))

    ran = {(old.original(path), name) for each in before.functions for path, name in each.lineage}
    never_ran = tuple((name, line) for name, line in migration.converted if (line.path, name) not in ran)
    notes = tuple(_notes(comparison, difference, before, after, migration.changed))
    if difference is None:
        notes += tuple(_blind_spots(comparison, before, old))
    return Verification(request, before, after, comparison.tolerance, comparison.counts, difference, never_ran, notes)


class _Migration(NamedTuple):
    changed: set[Path]
    converted: list[tuple[str, Line]]


def _make_migration(request: Request, mirror: Mirror) -> _Migration:
    plan = engine.plan([request.project], request.settings)
    mirror.apply(plan.changes)
    converted = _legacy_classes(finding for finding in plan.findings if finding.fixed)
    return _Migration({change.path for change in plan.changes}, list(converted))


def _undo_migration(request: Request, mirror: Mirror, commit: str, scratch: Path) -> _Migration:
    changed = revision.restore(mirror, commit, request.script.path, scratch)
    legacy = _legacy_classes(_plan(mirror, replace(request.settings, select=("GF101",), ignore=())).findings)
    converted = [(name, mirror.on_disk(line)) for name, line in legacy if mirror.original(line.path) in changed]
    return _Migration(changed, converted)


def _mirror(project: Path, scratch: Path, name: str) -> Mirror:
    (scratch / name).mkdir()
    return Mirror.build(project, scratch / name / "tree", scratch)


def _plan(mirror: Mirror, settings: Settings) -> Plan:
    return engine.plan([mirror.root], replace(settings, base=mirror.twin((settings.base or Path.cwd()).resolve())))


def _without_function_rules(mirror: Mirror, settings: Settings) -> Plan:
    """What today's Python and PyTorch need in order to run the code, leaving its Functions as they are."""
    return _plan(mirror, replace(settings, ignore=(*settings.ignore, "GF1")))


def _legacy_classes(findings: Iterable[Finding]) -> Iterator[tuple[str, Line]]:
    for finding in findings:
        named = re.match(r"\s*class\s+(\w+)", finding.source_line)
        if finding.code == "GF101" and named:
            yield named[1], Line(finding.path, finding.line)


def _run(script: child.Script, mirror: Mirror, *, emulate: bool) -> Observations:
    redirected, sandbox = mirror.prepare(script)
    return child.run(redirected, mirror.top.parent, sandbox=sandbox, emulate=emulate)


def _run_before(request: Request, mirror: Mirror) -> Observations:
    script = replace(request.script, python=request.old_python or request.script.python)
    run = _run(script, mirror, emulate=request.old_python is None)
    if not run.failed:
        return run
    line = run.errors[0].line if run.ending == "crashed" else None
    where = f" at {location(mirror.on_disk(line))}" if line else ""
    hint = "" if request.old_python else "\nIf it needs an old PyTorch, give one with --old-python."
    raise GradfixError(f'the script fails in the "before" run, on PyTorch {run.torch}{where}: {run.failure}{hint}')


def _comparison(request: Request, before: Observations, after: Observations) -> Comparison:
    same_torch = before.torch == after.torch
    default_atol = _ATOL_SAME_TORCH if same_torch else _ATOL_OTHER_TORCH
    cut_short = after.ending == "interrupted" or (before.ending, after.ending) == ("interrupted", "steps")
    return Comparison(
        Tolerance(request.rtol, default_atol if request.atol is None else request.atol),
        names=(_function_names(before), _function_names(after)),
        same_torch=same_torch,
        partial=(before.ending == "interrupted", cut_short or after.failed),
    )


def _function_names(run: Observations) -> frozenset[str]:
    return frozenset(function.name for function in run.functions if not function.is_module)


def _crash(after: Observations, step: int) -> Difference | None:
    if not after.failed:
        return None
    error = after.errors[0] if after.ending == "crashed" else None
    function = error.function.name if error and error.function else None
    message = f'the script fails in the "after" run: {after.failure}'
    return Difference(Verdict.BROKEN, step, function, error.line if error else None, message=message)


def _blind_spots(comparison: Comparison, before: Observations, mirror: Mirror) -> Iterator[str]:
    """What equal numbers do not vouch for."""
    functions = [each for each in before.functions if not each.is_module]
    if forward_only := [each for each in functions if each.backward_at and not each.backward_calls]:
        yield f"Only the forward of {_listed(forward_only)} was compared: the script never ran the backward."
    paths = ((each, mirror.original(each.forward_at.path)) for each in functions if each.forward_at)
    if outside := [each for each, path in paths if not path.is_relative_to(mirror.project)]:
        yield f"Some Functions come from outside the project, so both runs used the same code for {_listed(outside)}."
    if comparison.diverged:
        yield f"The loss of step {comparison.diverged} is NaN or infinite in both runs, which can hide any difference."


def _listed(functions: Iterable[Function]) -> str:
    return ", ".join(dict.fromkeys(f"`{function.name}`" for function in functions))


def _notes(
    comparison: Comparison, difference: Difference | None, before: Observations, after: Observations, changed: set[Path]
) -> Iterator[str]:
    if not changed:
        yield "The migration changes no file, so both runs used the same code."
    if "interrupted" in (before.ending, after.ending):
        yield "A run was interrupted; only the steps that both runs completed were compared."
    if difference is None:
        return
    if after.failed and after.failure not in (difference.message or ""):
        yield f'Later, the script fails in the "after" run: {after.failure}'
    for function in after.functions:
        if function.name == difference.function and function.is_module:
            yield f"`{function.name}` is now an nn.Module, whose `backward` autograd never calls (GF107)."
        elif function.name == difference.function and any("direct" in site.kinds for site in function.sites):
            yield f"`{function.name}.forward` is now called directly, which skips its `backward` (GF109)."
    error = difference.mismatch
    if error and (
        error.relative_error < 10 * comparison.tolerance.rtol or error.error < 10 * comparison.tolerance.atol
    ):
        yield "The error is under ten times the tolerance, and rounding adds up over steps: see --rtol and --atol."
    if comparison.reused:
        yield (
            f"One legacy `{comparison.reused}` instance was called twice in this step. The calls shared its state, so "
            'the gradients of the "before" run may themselves be wrong.'
        )
