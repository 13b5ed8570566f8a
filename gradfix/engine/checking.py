"""Runs the rules on files, in as many processes as help."""

import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gradfix.analysis.module import Module
from gradfix.analysis.project import Project
from gradfix.analysis.suppressions import is_suppressed
from gradfix.codemods.rule import Diagnostic, Rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.fstrings import misplaced_fstring
from gradfix.rewrite.merge import keep_comments

# Files are checked in batches of about this many characters. Each batch starts with no conclusions, so the result
# does not depend on which process takes it.
_BATCH_SIZE = 1_000_000
# Trees take about fifty times the memory of their text.
_MOST_PARSED = 3_500_000


@dataclass(frozen=True, slots=True)
class Report:
    """A diagnostic as plain data, placed in the current text of its file."""

    path: Path
    offset: int
    code: str
    message: str
    fix: Fix = MANUAL
    note: str = ""

    def declined(self, reason: str) -> "Report":
        return replace(self, message=f"{self.message} Not fixed: {reason}.", fix=MANUAL, note="")


def check_files(
    project: Project, paths: Sequence[Path], rules: Sequence[Rule], advance: Callable[[int], None]
) -> dict[Path, list[Report]]:
    batches = list(_batches(project, paths))
    jobs = min(project.settings.jobs or _cores(), len(batches))
    found: dict[Path, list[Report]] = {}
    for result in (
        _in_parallel(project, batches, rules, jobs)
        if jobs > 1
        else (_check_batch(project, each, rules) for each in batches)
    ):
        found.update(result)
        advance(len(result))
    return found


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(project: Project, paths: Sequence[Path]) -> Iterator[list[Path]]:
    batch, size = [], 0
    for path in paths:
        batch.append(path)
        size += len(project.text(path))
        if size > _BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


_inherited: tuple[Project, Sequence[Rule]]


def _in_parallel(
    project: Project, batches: list[list[Path]], rules: Sequence[Rule], jobs: int
) -> Iterator[dict[Path, list[Report]]]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if "fork" not in multiprocessing.get_all_start_methods():
        yield from (_check_batch(project, each, rules) for each in batches)
        return
    global _inherited
    _inherited = (project, rules)
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
        yield from pool.map(_check_inherited_batch, batches)
    del _inherited


def _check_inherited_batch(paths: list[Path]) -> dict[Path, list[Report]]:
    project, rules = _inherited
    return _check_batch(project, paths, rules)


def _check_batch(project: Project, paths: list[Path], rules: Sequence[Rule]) -> dict[Path, list[Report]]:
    project.memo.clear()
    if project.parsed_size > _MOST_PARSED:
        project.forget()
        gc.collect()
    return {path: _check_file(project, path, rules) for path in paths}


def _check_file(project: Project, path: Path, rules: Sequence[Rule]) -> list[Report]:
    module, draft = project.module(path), project.draft(path)
    if not module:
        assert draft.error
        return [Report(path, draft.error.offset, "GF001", draft.error.message)]
    if not project.is_writable(path):
        return [Report(path, 0, "GF001", "The file has Python 2 syntax, and GF301, which repairs that, is off.")]
    reports = [Report(path, 0, "GF301", "")] if draft.python2_repairs else []
    for rule in rules:
        if not rule.triggers or any(word in module.text for word in rule.triggers):
            reports += _run_rule(module, rule)
    return reports


def _run_rule(module: Module, rule: Rule) -> list[Report]:
    try:
        diagnostics = [
            each for each in rule.check(module) if not is_suppressed(module, each.node, rule.code, rule.name)
        ]
        return [_report(module, rule, each) for each in diagnostics]
    except Exception as error:
        if os.environ.get("GRADFIX_DEBUG"):
            print(f"{rule.code} failed on {module.path}", file=sys.stderr)
            raise
        message = f"{rule.code} failed here ({type(error).__name__}), so check this file for it by hand."
        return [Report(module.path, 0, "GF002", message)]


def _report(module: Module, rule: Rule, diagnostic: Diagnostic) -> Report:
    project, fix = module.project, diagnostic.fix
    fstring = misplaced_fstring(module, diagnostic.node)
    offset = module.span(fstring or diagnostic.node).start
    report = Report(module.path, offset, rule.code, diagnostic.message, fix, diagnostic.note)
    if fstring and fix.edits:
        return report.declined("it is inside an f-string whose parts cannot be located")
    rescued: list[Edit] = []
    for path in dict.fromkeys(edit.path for edit in fix.edits):
        edited = project.module(path)
        if not edited or not project.is_writable(path):
            return report.declined(f"the repair also changes {path.name}, which is outside the given paths")
        rescued += keep_comments(edited, [edit for edit in fix.edits if edit.path == path])
    return replace(report, fix=Fix(fix.safety, (*rescued, *fix.edits)))
