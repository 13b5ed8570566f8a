"""What the probe saw in one run, read back from its JSON lines."""

from __future__ import annotations

import json
import re
import signal
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gradfix.model import GradfixError

Record = dict[str, Any]
Ending = Literal["finished", "steps", "interrupted", "crashed", "killed"]
_REFUSAL_HINT = "\nThe script may write real files only under an --allow-write PATH."


class Line(NamedTuple):
    """A line of the user's code."""

    path: Path
    number: int


def line_from(place: Any) -> Line | None:
    return Line(Path(place[0]), place[1]) if place else None


@dataclass(frozen=True, slots=True)
class Cut:
    """An argument that came from `.data` or `detach()`.

    `starved` counts the leaves behind it that got no gradient in the whole run, and `optimized` those of them that an
    optimizer holds. `has_gradient` is false if backward has no gradient for the argument in any case.
    """

    argument: int
    how: str
    line: Line | None
    of_leaf: bool
    starved: int
    optimized: int
    has_gradient: bool


@dataclass(frozen=True, slots=True)
class Site:
    """A line that calls a Function. `followed` holds the kinds of call after which a backward pass was started."""

    line: Line | None
    kinds: frozenset[str]
    followed: frozenset[str]
    reached: bool
    cuts: tuple[Cut, ...]
    result_cut: tuple[str, Line | None] | None
    unfed: tuple[str, ...] = ()  # the optimized parameters that `forward` used, and that never got a gradient


@dataclass(frozen=True, slots=True)
class Misstep:
    """Something a method did to its `position`th tensor: on its own line, then on a helper's, where they are known."""

    position: int
    lines: tuple[Line | None, ...]


@dataclass(frozen=True, slots=True)
class Function:
    """A custom Function, or a Module with a `backward`. `lineage` has the file and name of it and of its bases."""

    name: str
    is_module: bool
    forward_at: Line | None
    backward_at: Line | None
    backward_parameters: tuple[str, ...]
    saves_at: Line | None
    lineage: tuple[tuple[Path, str], ...]
    forward_calls: int
    backward_calls: int
    returns: str | None
    sites: tuple[Site, ...]
    missteps: Mapping[str, Misstep]
    failed_backward_calls: int
    error: Error | None  # the first that a call raised, whether or not the script caught it
    arguments: tuple[str, ...] = ()
    checks: tuple[Record, ...] = ()  # `gradcheck`'s verdict on each argument of each call that it checked

    @property
    def every_call_failed(self) -> bool:
        return bool(self.sites) and all(site.kinds == {"failed"} for site in self.sites)

    @property
    def every_backward_failed(self) -> bool:
        return 0 < self.backward_calls == self.failed_backward_calls


@dataclass(frozen=True, slots=True)
class Error:
    """An exception. `phase` is "forward", "backward", "direct" (a direct call of forward) or "pass"."""

    message: str
    line: Line | None
    phase: str | None
    function: Function | None
    frames: tuple[Line, ...] = ()  # the innermost last
    scenes: tuple[Record, ...] = ()  # in a rehearsal: what the project's frames held, the innermost first


class Caught(NamedTuple):
    """A handler for any error, and the first that it took. It `is_final` if that ended the training."""

    handler: Line
    times: int
    error: Error
    is_final: bool


@dataclass(frozen=True, slots=True)
class Observations:
    """One run. `errors` holds what the script may have died of, the likeliest first."""

    torch: str
    python: str
    runs_legacy: bool
    status: int
    contained: bool = False
    ending: Ending = "killed"
    passes: int = 0
    has_optimizer: bool = False
    functions: tuple[Function, ...] = ()
    errors: tuple[Error, ...] = ()
    graph: tuple[Record, ...] = ()
    failed_passes: int = 0
    pass_error: Error | None = None
    has_children: bool = False
    passes_in_child: bool = False
    refused: tuple[str, ...] = ()  # the real paths that it was not allowed to write
    aligned: tuple[str, ...] = ()  # the differences between releases that the probe removed
    reached: frozenset[Line] | None = None  # those of the marked statements that ran, if that is known
    losses: tuple[float, ...] = ()
    asked_for_gpu: bool = False
    has_run_a_model: bool = False
    takes_second_derivatives: bool = False
    exit: Error | None = None  # the `sys.exit` that ended it
    caught: tuple[Caught, ...] = ()
    child_error: Error | None = None  # the first that ended a forked worker
    answers: Mapping[str, Record] = field(default_factory=dict)
    cut_loops: Mapping[str, Record] = field(default_factory=dict)
    skipped_downloads: tuple[str, ...] = ()

    @property
    def why_unchecked(self) -> str | None:
        """Why a run that ended well says nothing about gradients."""
        if not self.passes and (self.passes_in_child or (self.has_children and not self.functions)):
            return "its work took place in child processes, which gradfix does not see; run it as one process"
        if self.pass_error and self.failed_passes == self.passes:
            return f"every backward pass raised an error, which the script caught ({self.pass_error.message})"
        return None

    @property
    def failed(self) -> bool:
        if self.ending in ("steps", "interrupted"):
            return self.status > 0  # a second Ctrl-C may kill the probe after it has reported
        return self.ending != "finished" or self.status != 0

    @property
    def failure(self) -> str:
        """How the script failed, in words."""
        if self.ending == "crashed":
            refusal = re.search("(?i)read-?only (file|data)|permission denied|unable to open", self.errors[0].message)
            return self.errors[0].message + _REFUSAL_HINT * bool(refusal and self.contained)
        if self.status < 0:
            return f"it was killed by a signal ({signal.strsignal(-self.status)})"
        return f"it exited with status {self.status}"


def read_records(path: Path) -> Iterator[Record]:
    """The file's whole lines, one at a time. A killed process may leave half a line, or no file."""
    if path.exists():
        with path.open(encoding="ascii") as lines:
            yield from (json.loads(line) for line in lines if line.endswith("\n"))


def read_observations(folder: Path, python: str, status: int) -> Observations:
    records = list(read_records(folder / "report.jsonl"))
    events = {record["event"]: record for record in records}
    if "no-torch" in events:
        cause = events["no-torch"]["message"]
        raise GradfixError(f"{python} cannot import torch ({cause}); give --python or --old-python one that can")
    if "start" not in events:
        if status == -signal.SIGINT:
            raise KeyboardInterrupt
        raise GradfixError(f"{python} stopped before the script started, with status {status}")
    start, end = events["start"], events.get("end")
    run = Observations(start["torch"], start["python"], start["legacy"], status, start["contained"])
    if end is None:
        return run
    functions = tuple(_function(record, end["passes"]) for record in end["functions"])
    errors = end["ending"].get("errors", end["errors"][::-1])
    failed, reached = end.get("failed_passes"), end.get("marks_reached")
    return replace(
        run,
        ending=end["ending"]["how"],
        passes=end["passes"],
        has_optimizer=end.get("has_optimizer", False),
        functions=functions,
        errors=tuple(_error(record, functions) for record in errors),
        graph=tuple(end.get("graph", ())),
        failed_passes=failed["count"] if failed else 0,
        pass_error=failed and _error(failed["error"], functions),
        has_children=end.get("has_children", False),
        passes_in_child="pass-in-child" in events,
        refused=tuple(dict.fromkeys(record["path"] for record in records if record["event"] == "refused")),
        aligned=tuple(end.get("aligned", ())),
        reached=None if reached is None else frozenset(Line(Path(path), number) for path, number in reached),
        losses=tuple(float(loss) for loss in end["losses"] if loss),
        takes_second_derivatives=end.get("second_order", False),
        has_run_a_model=end.get("ran_model", False),
        asked_for_gpu=end.get("asked_for_gpu", False),
        exit=end.get("exit") and _error(end["exit"], ()),
        caught=tuple(
            Caught(
                Line(Path(entry["handler"][0]), entry["handler"][1]),
                entry["count"],
                _error(entry["error"], functions),
                entry["ended_at"] == end["passes"],
            )
            for entry in end.get("caught", {}).values()
        ),
        child_error=next(
            (_error(record["error"], ()) for record in records if record["event"] == "crash-in-child"), None
        ),
        answers=end.get("answers", {}),
        cut_loops=end.get("cut_loops", {}),
        skipped_downloads=tuple(end.get("skipped_downloads", ())),
    )


def _function(record: Record, passes: int) -> Function:
    return Function(
        name=record["name"],
        is_module=record["module"],
        forward_at=line_from(record["forward_at"]),
        backward_at=line_from(record["backward_at"]),
        backward_parameters=tuple(record["backward_parameters"]),
        saves_at=line_from(record.get("save_for_backward")),
        lineage=tuple((Path(path), name) for path, name in record["lineage"]),
        forward_calls=record["forward"],
        backward_calls=record["backward"],
        returns=record.get("returns"),
        sites=tuple(_site(site, passes) for site in record["sites"]),
        missteps={
            kind: Misstep(fault["position"], tuple(map(line_from, fault["lines"] or ())))
            for kind, fault in record["faults"].items()
        },
        failed_backward_calls=record["failed_backward"],
        error=record["error"] and _error(record["error"], ()),
        arguments=tuple(record["arguments"]),
        checks=tuple(record["checks"]),
    )


def _site(record: Record, passes: int) -> Site:
    result_cut = record.get("result_cut")
    return Site(
        line=line_from(record["place"]),
        kinds=frozenset(record["first_pass"]),
        followed=frozenset(kind for kind, first in record["first_pass"].items() if first < passes),
        reached=record["reached"],
        cuts=tuple(map(_cut, record["cuts"])),
        result_cut=(result_cut["how"], line_from(result_cut["place"])) if result_cut else None,
        unfed=tuple(record["unfed"]),
    )


def _cut(record: Record) -> Cut:
    return Cut(
        argument=record["argument"],
        how=record["how"],
        line=line_from(record["place"]),
        of_leaf=record["of_leaf"],
        starved=record["starved"],
        optimized=record["optimized"],
        has_gradient=record.get("has_gradient", True),
    )


def _error(record: Record, functions: tuple[Function, ...]) -> Error:
    name, place = record["function"] or (None, None)
    function = next((known for known in functions if (known.name, known.forward_at) == (name, line_from(place))), None)
    frames = tuple(Line(Path(path), number) for path, number in record["frames"])
    scenes = tuple(record.get("scenes", ()))
    return Error(record["message"], line_from(record["place"]), record["phase"], function, frames, scenes)
