"""Runs unmigrated code on today's PyTorch, with only those repairs that it cannot run without.

A repair that both runs of `verify` have is not checked, so each must earn its place by getting the script further.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from gradfix.model import Change, Spot
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.observations import Line, Observations
from gradfix.runtime.places import matching_line, surroundings
from gradfix.runtime.wording import location

_MOST_RUNS = 20  # then the script gets every repair
_ENOUGH_PROOFS = 3  # a rule that was needed so often is given everywhere


@dataclass(frozen=True, slots=True)
class Attempt:
    """One run, and the repairs that it had. Paths are the real ones."""

    repairs: frozenset[Spot]
    changes: Mapping[Path, Change]
    mirror: Mirror
    run: Observations

    def unrepaired(self, path: Path, number: int) -> int:
        change = self.changes.get(path)
        return matching_line(number, change.after, change.before) if change else number

    @property
    def frames(self) -> list[Line]:
        """Where the script failed, the innermost first."""
        frames = [frame for error in self.run.errors[:1] for frame in reversed(error.frames)]
        return [Line(self.mirror.original(frame.path), frame.number) for frame in frames]

    @property
    def failure(self) -> tuple[object, ...]:
        """The same for two runs that fail in the same way."""
        places = [(path, self.unrepaired(path, number)) for path, number in self.frames]
        return self.run.failure.replace(str(self.mirror.folder), ""), len(self.run.errors), *places


def run_with_needed_repairs(
    attempt: Callable[[frozenset[Spot]], Attempt], available: frozenset[Spot], say: Callable[[str], None]
) -> Attempt:
    best, runs = attempt(frozenset()), 1
    proofs: Counter[str] = Counter()
    while best.run.failed and (left := available - best.repairs):
        for code, spots in _suspects(best, left):
            if runs == _MOST_RUNS:
                continue
            if proofs[code] + 1 >= _ENOUGH_PROOFS:
                spots = frozenset(spot for spot in left if spot.code == code)
            say(f'The "before" run fails; trying it with {code} at {location(Line(*min(spots)[:2]))}.')
            tried, runs = attempt(best.repairs | spots), runs + 1
            if not tried.run.failed or tried.failure != best.failure:
                best = tried
                proofs[code] += 1
                break
        else:
            say('The "before" run fails; trying it with every repair that leaves Functions as they are.')
            return attempt(available)
    return best


def _suspects(failed: Attempt, left: frozenset[Spot]) -> Iterator[tuple[str, frozenset[Spot]]]:
    """The repairs of one rule at a time: in the failing statements, then in their functions, then anywhere."""
    statements: list[set[Spot]] = []
    functions: list[set[Spot]] = []
    for path, number in failed.frames:
        if (twin := failed.mirror.twin(path)).is_file() and any(spot.path == path for spot in left):
            for found, lines in zip((statements, functions), surroundings(twin.read_bytes(), number), strict=True):
                first, last = failed.unrepaired(path, lines[0]), failed.unrepaired(path, lines[-1])
                found.append({spot for spot in left if spot.path == path and first <= spot.line <= last})
    tried = set()
    for spots in (*statements, *functions, left):
        for code in sorted({spot.code for spot in spots}):
            group = frozenset(spot for spot in spots if spot.code == code)
            if group not in tried:
                tried.add(group)
                yield code, group
