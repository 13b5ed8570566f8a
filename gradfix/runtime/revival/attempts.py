"""One run of one proposal: how it is set up, and what came of it."""

import ast
import re
import textwrap
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from gradfix.model import Expression, Guidance, Seen
from gradfix.runtime import child
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.observations import Error, Line, Observations
from gradfix.runtime.places import changed_statements, surroundings
from gradfix.runtime.revival.proposals import Proposal, seen_from
from gradfix.runtime.revival.scenes import Scene

TURNS = 2  # so that nothing which a loop collects is left with one entry
_SHOWN_OUTPUT = 12
_LONGEST_MESSAGE = 300


@dataclass(frozen=True)
class Setup:
    """All that decides a run. `looks` says how often each observed expression was seen, `also_asked` holds questions
    beyond the rules' own, and `whole` the loops that are not cut. With no `turns`, none is."""

    guidance: Guidance = field(default_factory=lambda: Guidance(observed={}))
    looks: Mapping[Expression, int] = field(default_factory=dict)
    also_asked: frozenset[Expression] = frozenset()
    turns: int = TURNS
    whole: frozenset[str] = frozenset()
    pretend_gpu: bool = False
    is_watched: bool = True
    to_pass: Line | None = None  # the line on disk at which the last run failed


@dataclass(frozen=True)
class Attempt:
    """`changed` has the statements that the plan changes, `marked` those whose running was noted, and `asked` the
    questions by their numbers."""

    setup: Setup
    proposal: Proposal
    mirror: Mirror
    run: Observations
    changed: frozenset[Line]
    marked: frozenset[Line]
    asked: Mapping[int, Expression]

    @cached_property
    def error(self) -> Error | None:
        """What stopped the script or its training, even if it then ended as if all were well."""
        run = self.run
        if run.failed:
            is_of_a_test = any(error.scenes for error in run.errors)
            return next(iter(run.errors), None) if run.ending == "crashed" or is_of_a_test else run.exit
        if final := next((caught.error for caught in run.caught if caught.is_final), run.child_error):
            return final
        if run.passes > run.failed_passes or run.passes_in_child:
            return None
        errors = [caught.error for caught in run.caught if not re.match("Import|ModuleNotFound", caught.error.message)]
        if run.has_optimizer and (errors or run.pass_error):
            return errors[-1] if errors else run.pass_error
        return run.exit if run.exit and not run.has_run_a_model and self._is_conditional(run.exit.line) else None

    def _is_conditional(self, line: Line | None) -> bool:
        """Whether an exit at this line gives up, as for want of data."""
        module = line and self.proposal.module(self.real(line.path))
        calls = [call for call in module.calls("exit", "quit") if call.lineno == line.number] if module and line else []
        tests = [module.parent(module.statement_of(call)) for call in calls if module]
        return any(isinstance(test, ast.If) and "__name__" not in ast.unparse(test.test) for test in tests)

    @property
    def has_failed(self) -> bool:
        return self.run.failed or self.error is not None

    @property
    def summary(self) -> str:
        message = summary_of(self.error.message) if self.error else self.run.failure
        return message.replace(str(self.mirror.top), "")

    def real(self, twin: Path) -> Path:
        """The project's file that the script ran by this path, which may lead through the project's own links."""
        return self.mirror.original(twin.resolve())

    @cached_property
    def frames(self) -> list[Line]:
        """The error's lines in the project, as the plan leaves it. The innermost is first."""
        frames = (Line(self.real(path), number) for path, number in (self.error.frames if self.error else ()))
        return [frame for frame in frames if self.proposal.holds(frame.path)][::-1]

    @cached_property
    def frames_on_disk(self) -> list[Line]:
        return [self.mirror.on_disk(Line(self.mirror.twin(path), number)) for path, number in self.frames]

    @cached_property
    def failure(self) -> tuple[object, ...]:
        """The same for two runs that fail in the same way."""
        message = self.error.message if self.error else self.run.failure
        return re.sub(r"[-\d.]+", "", message.replace(str(self.mirror.folder), "")), *self.frames_on_disk

    @cached_property
    def scene(self) -> Scene | None:
        if self.error is None or not self.error.scenes:
            return None
        last = {self.asked[int(number)]: seen_from(answer["last"]) for number, answer in self.run.answers.items()}
        record = self.error.scenes[0]
        return Scene.read(record, self.real(Path(record["place"][0])), self.error.message, self.proposal, last)

    @cached_property
    def informed(self) -> Setup:
        """The setup with this run's answers. They replace older ones, unless this run saw less of the expression."""
        observed, looks = dict(self.setup.guidance.observed or {}), dict(self.setup.looks)
        for number, answer in self.run.answers.items():
            expression, forms = self.asked[int(number)], frozenset[Seen](map(seen_from, answer["forms"]))
            is_partial = self.has_failed and answer["looks"] < looks.get(expression, 0)
            observed[expression] = forms | observed[expression] if is_partial else forms
            looks[expression] = max(answer["looks"], looks.get(expression, 0))
        return replace(self.setup, guidance=replace(self.setup.guidance, observed=observed), looks=looks)

    @property
    def has_reached_its_goal(self) -> bool:
        """Whether the statement in which the last run failed was reached again."""
        goals = self.proposal.statements_from(self.setup.to_pass)
        return not goals or any(Line(self.mirror.twin(path), line) in (self.run.reached or ()) for path, line in goals)

    @property
    def output(self) -> list[str]:
        """The last lines that the script printed."""
        path = self.mirror.folder / "output"
        return path.read_text(errors="replace").splitlines()[-_SHOWN_OUTPUT:] if path.exists() else []


def summary_of(message: str) -> str:
    """An error on one line, without the colours and the pages of advice that some come with."""
    return textwrap.shorten(re.sub(r"\x1b\[\d*m", "", message), _LONGEST_MESSAGE, placeholder=" ...")


def statement_line(proposal: Proposal, path: Path, number: int) -> Line:
    module = proposal.module(path)
    return Line(path, surroundings(module.text.encode(errors="replace"), number)[0].start if module else number)


def make_attempt(
    script: child.Script, mirror: Mirror, setup: Setup, proposal: Proposal, seconds: float | None, is_shown: bool
) -> Attempt:
    plan = proposal.plan
    mirror.apply(plan.changes)
    changed = frozenset(
        Line(change.path, number)
        for change in plan.changes
        if change.path.suffix == ".py"
        for number in changed_statements(change.before, change.after) or ()
    )
    marks, questions, numbers = defaultdict(list), defaultdict(list), dict[Expression, int]()
    marked = changed | {statement_line(proposal, found.path, found.line) for found in plan.remaining}
    marked |= proposal.statements_from(setup.to_pass)
    if setup.is_watched:
        for path, number in marked:
            marks[str(mirror.twin(path))].append(number)
        for expression, position in proposal.places({*proposal.questions, *setup.also_asked, *setup.looks}):
            questions[str(mirror.twin(expression.path))].append(
                [numbers.setdefault(expression, len(numbers)), *position]
            )
    rehearsal = {
        "root": f"{mirror.root}/",
        "turns": setup.turns,
        "whole": sorted(setup.whole),
        "questions": dict(questions) if setup.is_watched else None,
    }
    watching = child.Watching(
        marks=dict(marks) if setup.is_watched else None, pretend_gpu=setup.pretend_gpu, rehearsal=rehearsal
    )
    with (mirror.folder / "output").open("ab") as output:
        run = child.run_contained(script, mirror, watching, child.STDERR if is_shown else output.fileno(), seconds)
    return Attempt(setup, proposal, mirror, run, changed, marked, dict(enumerate(numbers)))
