"""Rounds of checking and fixing in one project, until nothing changes."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from gradfix.analysis.age import age_note
from gradfix.analysis.syntax import Project
from gradfix.codemods.rule import Rule, Turn
from gradfix.config import per_file_ignorer
from gradfix.engine.applying import compatible, make_fixes
from gradfix.engine.batches import check_in_batches
from gradfix.engine.checking import Outcomes, Report, Work
from gradfix.engine.lost_evidence import record_lost_age
from gradfix.model import Change, Finding, Guidance, Place, Plan, Safety, Spot
from gradfix.source.document import decode

_MOST_ROUNDS = 60

Progress = Callable[[int, int], None]


class Run:
    """The rounds of one project. `progress` is told how many more files are checked, and how many more will be."""

    def __init__(self, project: Project, rules: Sequence[Rule], progress: Progress) -> None:
        has_run = project.settings.guidance != Guidance()
        self._project, self._progress = project, progress
        self._rules = [rule for rule in rules if has_run or not rule.needs_a_run]
        self._names = {rule.code: rule.name for rule in rules}
        self._codes = {rule.code for rule in self._rules}
        self._late = {rule.code for rule in self._rules if rule.turn is Turn.LATE}
        self._of_runs = {rule.code for rule in rules if rule.needs_a_run}
        self._outcomes: Outcomes = {}
        self._outdated: dict[Path, set[str]] = {}
        self._declined: dict[Report, str] = {}
        self._fixed: list[Finding] = []
        self._new_files: dict[Path, Change] = {}
        self._notes: list[str] = []
        ignores = per_file_ignorer(project.settings)
        project.is_ignored = lambda path, code: code not in self._names or ignores(path, code)

    def finish(self) -> Plan:
        everything = sorted(self._project.targets, key=str)
        self._outdated = {path: set(self._codes) for path in everything}
        # Between batches trees may be lost, and parsing them twice costs more than waiting saves.
        early = self._codes if self._project.is_large else self._codes - self._late
        work: Work = {path: self._take_outdated(path, early) for path in everything}
        rounds = 0
        while work:
            self._check(work)
            rounds += 1
            work = (self._fix() if rounds < _MOST_ROUNDS else {}) or self._outdated_work()
            self._progress(0, len(work))
        record_lost_age(self._project, {path: self._reports(path) for path in everything}, self._rules)
        return self._plan(everything)

    def _check(self, work: Work) -> None:
        for batch in check_in_batches(self._project, work):
            self._progress(len(batch), 0)
            for path, outcomes in batch.items():
                if outcomes.pop("GF301", None) and path not in self._outcomes:
                    self._take_python2_repairs(path)
                self._outcomes.setdefault(path, {}).update(outcomes)

    def _outdated_work(self) -> Work:
        return {path: self._take_outdated(path, self._outdated[path]) for path in sorted(self._outdated, key=str)}

    def _take_outdated(self, path: Path, codes: Collection[str]) -> list[Rule]:
        rules = [rule for rule in self._rules if rule.code in codes]
        self._outdated[path] = self._outdated[path].difference(codes)
        if not self._outdated[path]:
            del self._outdated[path]
        return rules

    def _reports(self, path: Path) -> list[Report]:
        found = [report for outcome in self._outcomes[path].values() for report in outcome.reports]
        open_reports = [report for report in found if not self._is_repaired(report)]
        return sorted(
            (report for report in open_reports if not self._project.is_ignored(path, report.code)), key=lambda r: r.code
        )

    def _is_repaired(self, report: Report) -> bool:
        """An error in a run is repaired once, although a repair upstream leaves the code that raised as it was."""
        if report.code not in self._of_runs:
            return False
        key = report.path, self._project.draft(report.path).place_on_disk(report.offset).line, report.message
        return any((fixed.path, fixed.line, fixed.message) == key for fixed in self._fixed)

    def _take_python2_repairs(self, path: Path) -> None:
        self._project.module(path)
        draft = self._project.draft(path)
        assert draft.document
        for repair in draft.python2_repairs:
            report = Report(path, 0, "GF301", repair.message)
            self._fixed.append(self._finding(report, draft.document.locate(repair.offset), Safety.SAFE, True))

    def _is_wanted(self, report: Report) -> bool:
        allowed = report.fix.safety is Safety.SAFE or self._project.settings.unsafe_fixes
        guidance = self._project.settings.guidance
        if guidance.only is not None or guidance.unsafe:
            spot = Spot(report.path, self._project.draft(report.path).place_on_disk(report.offset).line, report.code)
            allowed = (allowed or spot in guidance.unsafe) and (guidance.only is None or spot in guidance.only)
        return bool(report.fix.edits) and allowed and report not in self._declined

    def _fix(self) -> Work:
        """Make one round of fixes. Gives the rules that are likely to have more; the rest wait until all is quiet."""
        project, exclusive = self._project, {rule.code for rule in self._rules if rule.exclusive}
        wanted = [report for path in self._outcomes for report in self._reports(path) if self._is_wanted(report)]
        while True:
            # In a large project the late rules have run at once, and their fixes wait as they would have.
            early = [] if project.is_edited else [report for report in wanted if report.code not in self._late]
            fixed, drafts, failures = make_fixes(project, compatible(early or wanted, exclusive))
            self._declined.update(failures)
            wanted = [report for report in wanted if report not in failures]
            # A fix that failed may have kept another one waiting.
            if fixed or not failures:
                break
        for report in fixed:
            place = project.draft(report.path).place_on_disk(report.offset)
            self._fixed.append(self._finding(report, place, report.fix.safety, True))
            self._new_files.update((change.path, change) for change in report.fix.new_files)
            self._notes += [report.note] if report.note else []
        self._outdate(project.update(*drafts))
        changed = {draft.path for draft in drafts}
        self._outdated.update((path, set(self._codes)) for path in changed)
        due = {path: {rule.code for rule in self._rules if rule.turn is Turn.AFTER_FIXES} for path in changed}
        for path, code in {(report.path, report.code) for report in set(wanted).difference(fixed)}:
            if code in self._outdated.get(path, ()) and not (early and code in self._late):
                due.setdefault(path, set()).add(code)
        return {path: self._take_outdated(path, due[path]) for path in sorted(due, key=str)}

    def _outdate(self, changed_bits: int) -> None:
        for path, outcomes in self._outcomes.items():
            for code in [code for code, outcome in outcomes.items() if outcome.consulted & changed_bits]:
                del outcomes[code]
                self._outdated.setdefault(path, set()).add(code)

    def _finding(self, report: Report, place: Place, safety: Safety, fixed: bool = False) -> Finding:
        return Finding(
            report.path, place.line, place.column, report.code, self._names[report.code], report.message, safety,
            fixed, place.source_line, place.cell,
        )  # fmt: skip

    def _left_over(self, report: Report) -> Report:
        if report in self._declined:
            return report.declined(self._declined[report])
        return report.declined("the fixes here did not settle") if self._is_wanted(report) else report

    def _plan(self, paths: list[Path]) -> Plan:
        findings, remaining, changes = list(self._fixed), [], []
        for path in paths:
            draft = self._project.draft(path)
            reports = [self._left_over(report) for report in self._reports(path)]
            before = [
                self._finding(report, draft.place_on_disk(report.offset), report.fix.safety) for report in reports
            ]
            findings += before
            self._notes += [report.note for report in reports if report.note]
            if not (draft.document and draft.is_changed and self._project.is_writable(path)):
                remaining += before
                continue
            changes.append(Change(path, draft.document.data, draft.render()))
            if reports:
                after = decode(path, changes[-1].after)
                remaining += [
                    self._finding(report, after.locate(report.offset), report.fix.safety) for report in reports
                ]
        notes = filter(None, [age_note(self._project) if findings else "", *self._notes])
        return Plan(_in_order(findings), _in_order(remaining), (*changes, *self._new_files.values()), tuple(notes))


def _in_order(findings: list[Finding]) -> tuple[Finding, ...]:
    unique = dict.fromkeys(findings)
    return tuple(
        sorted(
            unique,
            key=lambda found: (str(found.path), found.cell or 0, found.line, found.column, found.code, found.message),
        )
    )
