"""Keeps the findings that a plan leaves from vanishing with the old idioms that it removes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from gradfix.analysis.age import Record, age_of, forget_history, shows_python2
from gradfix.analysis.syntax import Project
from gradfix.codemods.rule import Rule
from gradfix.engine.checking import Report, check_batch
from gradfix.model import Replacement
from gradfix.source.document import decode
from gradfix.source.draft import Draft


def record_lost_age(project: Project, left: Mapping[Path, Sequence[Report]], rules: Sequence[Rule]) -> None:
    """Add a last line to each file in which the next run would otherwise find less than is `left`."""
    changed = [draft for path in project.targets if (draft := project.draft(path)).is_changed]
    records = {
        path: record for path, reports in left.items() if changed and reports and (record := _record(project, path))
    }
    if not records:
        return
    later = project.twin(Draft(draft.path, decode(draft.path, draft.render())) for draft in changed)
    forget_history(later)
    counts = {path: Counter(report.code for report in left[path]) for path in records}
    again = check_batch(later, {path: [rule for rule in rules if rule.code in counts[path]] for path in records})
    for path, record in records.items():
        found = Counter(report.code for outcome in again[path].values() for report in outcome.reports)
        if counts[path] - found:
            text = project.draft(path).text
            addition = "\n" * (1 + (not text.endswith("\n"))) + f"{record.comment}\n"
            project.update(project.draft(path).edited([Replacement(len(text), len(text), addition)]))


def _record(project: Project, path: Path) -> Record | None:
    """What is known of the file's age from evidence that a fix or a commit can take away."""
    module = project.module(path) if path.suffix == ".py" and project.is_writable(path) else None
    if not module:
        return None
    age = age_of(module)
    is_python2 = not project.settings.from_python and shows_python2(module)
    record = Record(age.release, age.oldest, is_python2) if age and not age.is_exact else Record(is_python2=is_python2)
    return record if any(record) else None
