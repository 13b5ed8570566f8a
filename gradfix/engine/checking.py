"""Runs rules on files."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from gradfix.analysis.syntax import CUT_SHORT, Module, Project, is_suppressed
from gradfix.codemods.rule import Diagnostic, Rule
from gradfix.model import MANUAL, Edit, Fix, Safety
from gradfix.rewrite.fstrings import misplaced_fstring
from gradfix.rewrite.merge import keep_comments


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


class Outcome(NamedTuple):
    """What one rule found in one file, and the bits of what it consulted."""

    reports: list[Report]
    consulted: int = 0


# The rules to run on each file, and by code what came of them. Most rules find nothing and read no other file; those
# have no Outcome.
Work = dict[Path, Sequence[Rule]]
Outcomes = dict[Path, dict[str, Outcome]]


def check_batch(project: Project, work: Work) -> Outcomes:
    return {path: _check_file(project, path, rules) for path, rules in work.items()}


def _check_file(project: Project, path: Path, rules: Sequence[Rule]) -> dict[str, Outcome]:
    module, draft = project.module(path), project.draft(path)
    if not module:
        assert draft.error
        return {"GF001": Outcome([Report(path, draft.error.offset, "GF001", draft.error.message)])}
    if not project.is_writable(path):
        message = "The file has Python 2 syntax, and GF301, which repairs that, is off."
        return {"GF001": Outcome([Report(path, 0, "GF001", message)])}
    found = {}
    for rule in rules:
        if rule.is_triggered(draft.text, draft.vocabulary):
            if project.is_crowded and project.parsed_size > 2 * len(module.text):
                project.forget()
                module = project.module(path) or module
            project.consulted = module.bit
            reports = _run_rule(module, rule)
            if reports or project.consulted != module.bit:
                found[rule.code] = Outcome(reports, project.consulted)
    return {**found, "GF301": Outcome([])} if draft.python2_repairs else found


def _run_rule(module: Module, rule: Rule) -> list[Report]:
    try:
        reports = []
        for diagnostic in rule.check(module):
            if not is_suppressed(module, diagnostic.node, rule.code, rule.name):
                reports.append(_report(module, rule, diagnostic))
            module.project.consulted &= ~CUT_SHORT
        return reports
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
    if fix.safety is Safety.SAFE and project.consulted & CUT_SHORT:
        message = f"{report.message} The code that this depends on is too long to follow, so check the fix."
        return replace(report, message=message, fix=Fix(Safety.UNSAFE, (*rescued, *fix.edits), fix.new_files))
    return replace(report, fix=Fix(fix.safety, (*rescued, *fix.edits), fix.new_files))
