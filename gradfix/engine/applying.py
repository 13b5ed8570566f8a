"""Makes as many of a round's fixes as go together, each whole or not at all."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from gradfix.analysis.syntax import Module, Project
from gradfix.engine.checking import Report
from gradfix.model import Edit, Replacement
from gradfix.rewrite.alignment import realignments
from gradfix.rewrite.merge import conflict, flatten
from gradfix.source.document import CannotRender
from gradfix.source.draft import Draft
from gradfix.source.parsing import compile_error

_CELL_SIZE = 256


def compatible(reports: Sequence[Report], exclusive_codes: Collection[str]) -> list[Report]:
    """The reports whose fixes can be made in one round. The others wait for the next."""
    chosen = []
    nearby: dict[tuple[Path, int], list[Edit]] = defaultdict(list)
    reserved: dict[Path, str] = {}
    # Of the exclusive rules the last goes first: GF108 completes the class that GF101 converts.
    ranks = {code: -rank for rank, code in enumerate(sorted(exclusive_codes), 1)}
    for report in sorted(reports, key=lambda report: (ranks.get(report.code, 0), report.code)):
        edits = [edit for edit in report.fix.edits if edit not in nearby[edit.path, _cells(edit)[0]]]
        cells = [(edit, (edit.path, cell)) for edit in edits for cell in _cells(edit)]
        if any(reserved.get(edit.path, report.code) != report.code for edit in edits):
            continue
        if any(conflict(edit, other) for edit, cell in cells for other in nearby[cell]):
            continue
        chosen.append(report)
        for edit, cell in cells:
            nearby[cell].append(edit)
            if report.code in exclusive_codes:
                reserved[edit.path] = report.code
    return chosen


def _cells(edit: Edit) -> range:
    return range(edit.start // _CELL_SIZE, edit.end // _CELL_SIZE + 1)


def make_fixes(project: Project, reports: list[Report]) -> tuple[list[Report], list[Draft], dict[Report, str]]:
    """The reports that were fixed, the new drafts, and why each fix that fails by itself does."""
    failures: dict[Report, str] = {}
    checked: dict[tuple[Edit, ...], Draft | str] = {}
    while True:
        by_path: dict[Path, list[Report]] = defaultdict(list)
        for report in reports:
            for path in dict.fromkeys(edit.path for edit in report.fix.edits):
                by_path[path].append(report)
        results = {path: _edited(project, path, own, checked) for path, own in by_path.items()}
        drafts = [word for word in results.values() if isinstance(word, Draft)]
        if len(drafts) == len(results):
            return reports, drafts, failures
        dropped = set()
        for path in (path for path, result in results.items() if isinstance(result, str)):
            culprit = _first_to_fail(project, path, by_path[path], checked)
            dropped.add(culprit)
            if isinstance(alone := _edited(project, path, [culprit], checked), str):
                failures[culprit] = alone
        reports = [report for report in reports if report not in dropped]


def _first_to_fail(
    project: Project, path: Path, reports: list[Report], checked: dict[tuple[Edit, ...], Draft | str]
) -> Report:
    good, bad = 0, len(reports)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (
            (good, middle) if isinstance(_edited(project, path, reports[:middle], checked), str) else (middle, bad)
        )
    return reports[bad - 1]


def _edited(
    project: Project, path: Path, reports: list[Report], checked: dict[tuple[Edit, ...], Draft | str]
) -> Draft | str:
    """The file with these fixes, or the reason why it would not do."""
    edits = tuple(edit for report in reports for edit in report.fix.edits if edit.path == path)
    if edits not in checked:
        checked[edits] = _validated(project, path, edits)
    return checked[edits]


def _validated(project: Project, path: Path, edits: tuple[Edit, ...]) -> Draft | str:
    old = project.draft(path)
    replacements = flatten(old.text, edits)
    new = old.edited(replacements)
    if shifts := realignments(old.text, replacements, new.text):
        new = new.edited(shifts)
    if new.text == old.text:
        return "the repair would change nothing"
    try:
        new.render()
    except CannotRender as error:
        return f"the repair does not fit the form of {old.path.name} ({error})"
    module = None if project.is_large else project.module(path)
    if module and not compile_error(old.edited(sorted([*replacements, *_untouched_bodies(module, replacements)])).text):
        return new
    # A file may parse and yet not compile, as with a stray `return`. Then it only has to go on parsing.
    if (problem := compile_error(new.text)) and (not compile_error(old.text) or not new.parse()):
        return f"the result would not compile ({problem})"
    return new


def _untouched_bodies(module: Module, replacements: Sequence[Replacement]) -> Iterator[Replacement]:
    """`pass` for the body of each function and method without an edit, which there is no need to compile again."""
    members = (member for top in module.tree.body for member in (top.body if type(top) is ast.ClassDef else [top]))
    for function in (member for member in members if type(member) is ast.FunctionDef):
        (start, end), first = module.span(function), module.span(function.body[0]).start
        # An edit on the next line may carry the body on.
        following = bisect_left(replacements, start, key=lambda edit: edit.end)
        if following == len(replacements) or module.text[end : replacements[following].start].strip():
            yield Replacement(first, end, "pass")
