"""The "before" side of `verify`: the unmigrated code, and its run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from gradfix import engine
from gradfix.model import Change, GradfixError, Guidance, Plan, Settings, Spot
from gradfix.runtime import child, revision
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.needed_repairs import Attempt, run_with_needed_repairs
from gradfix.runtime.wording import location

# The repairs that change what a Function computes or how it is called. GF117, GF118, GF126 and GF13x only let it run.
_OF_FUNCTIONS = ("GF10", *(f"GF{number}" for number in (*range(110, 117), *range(119, 126), 127)))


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


class OldCode:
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
        plan = self.plan(replace(settings, ignore=(*settings.ignore, *_OF_FUNCTIONS), guidance=Guidance(only)))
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
