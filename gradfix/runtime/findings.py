"""Turns what a run showed at a line into a finding like those of `check`."""

import ast
from pathlib import Path

from gradfix.analysis.syntax import Project, is_suppressed
from gradfix.config import matching_rules, per_file_ignorer
from gradfix.model import Finding, Safety, Settings
from gradfix.runtime.observations import Line


def finding_at(line: Line, code: str, message: str, project: Project) -> Finding:
    rows = project.text(line.path).split("\n")
    source = rows[line.number - 1] if 0 < line.number <= len(rows) else ""
    column = len(source) - len(source.lstrip()) + 1
    name = matching_rules([code])[0].name
    return Finding(line.path, line.number, column, code, name, message, Safety.MANUAL, source_line=source)


def sources(root: Path, settings: Settings) -> Project:
    """The files as they are on disk, with the rules that the configuration switches off."""
    project, ignores = Project(root, (), settings), per_file_ignorer(settings)
    ignored = {rule.code for rule in matching_rules(settings.ignore)}
    project.is_ignored = lambda path, code: code in ignored or ignores(path, code)
    return project


def is_waived(finding: Finding, project: Project) -> bool:
    """Whether a comment or the configuration silences it."""
    module = project.module(finding.path)
    if module is None:
        return project.is_ignored(finding.path, finding.code)
    statements = [node for node in module.parents if isinstance(node, ast.stmt)]
    around = [node for node in statements if node.lineno <= finding.line <= (node.end_lineno or 0)]
    innermost = max(around, key=lambda node: (node.lineno, node.col_offset), default=module.tree)
    return is_suppressed(module, innermost, finding.code, finding.rule)
