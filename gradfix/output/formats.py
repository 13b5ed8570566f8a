"""A Plan's findings for other programs: JSON, GitHub annotations, SARIF and Markdown."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import quote

from gradfix import __version__
from gradfix.codemods import all_rules
from gradfix.model import Finding, Plan, Safety
from gradfix.output.oldest import oldest_releases
from gradfix.output.terminal import printable, relative
from gradfix.output.text import count, location, statistics
from gradfix.source.errors import UnreadableFile

# What gradfix repairs by itself is a warning; what needs a decision is an error.
_LEVELS = {Safety.SAFE: "warning", Safety.UNSAFE: "error", Safety.MANUAL: "error"}


def finding_fields(finding: Finding) -> dict[str, object]:
    return {
        "path": relative(finding.path),
        "cell": finding.cell,
        "line": finding.line,
        "column": finding.column,
        "code": finding.code,
        "rule": finding.rule,
        "message": finding.message,
        "fix": finding.fix.value,
    }


def as_json(plan: Plan) -> str:
    return json.dumps(list(map(finding_fields, plan.findings)), indent=2)


def _message_with_cell(finding: Finding) -> str:
    """Annotations cannot point into a notebook's cell, so the message does."""
    return finding.message if finding.cell is None else f"Cell {finding.cell}, line {finding.line}: {finding.message}"


def _position_in_file(finding: Finding) -> tuple[int, int]:
    """The line and column. In a notebook it is the line of the JSON."""
    if finding.cell is None:
        return finding.line, finding.column
    from gradfix.source.notebook.layout import line_in_json

    with suppress(OSError, UnreadableFile, KeyError):
        return line_in_json(finding.path.read_bytes(), finding.cell, finding.line), 1
    return 1, 1


def as_github(plan: Plan) -> str:
    return "\n".join(map(_annotation, plan.findings))


def _annotation(finding: Finding) -> str:
    def escaped(text: str, special: str) -> str:
        return printable(re.sub(f"[%\r\n{special}]", lambda match: f"%{ord(match[0]):02X}", text))

    place = ",line={},col={}".format(*_position_in_file(finding))
    properties = f"file={escaped(relative(finding.path), ':,')}{place},title={finding.code} {finding.rule}"
    return f"::{_LEVELS[finding.fix]} {properties}::{escaped(_message_with_cell(finding), '')}"


def as_sarif(plan: Plan) -> str:
    rules = [rule for rule in all_rules() if any(finding.code == rule.code for finding in plan.findings)]
    descriptors = [
        {
            "id": rule.code,
            "name": rule.name,
            "shortDescription": {"text": rule.summary},
            "help": {"text": rule.page, "markdown": rule.page},
        }
        for rule in rules
    ]
    indices = {rule.code: index for index, rule in enumerate(rules)}
    run = {
        "tool": {"driver": {"name": "gradfix", "version": __version__, "rules": descriptors}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding, indices[finding.code]) for finding in plan.findings],
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _sarif_result(finding: Finding, rule_index: int) -> dict[str, object]:
    line, column = _position_in_file(finding)
    place = {
        "artifactLocation": {"uri": quote(relative(finding.path), errors="surrogateescape")},
        "region": {"startLine": line, "startColumn": column},
    }
    # SARIF reads braces as placeholders and square brackets as links.
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(_message_with_cell(finding))).replace("{", "{{").replace("}", "}}")
    return {
        "ruleId": finding.code,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.fix],
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
        "properties": {"fix": finding.fix.value},
    }


def as_markdown(plan: Plan) -> str:
    """A migration summary for a pull request."""
    fixed = [finding for finding in plan.findings if finding.fixed]
    left = [finding for finding in plan.findings if not finding.fixed]
    lines = ["## gradfix migration summary", ""]
    lines += [
        f"{count(len(fixed), 'fix')} in {count(len(plan.changes), 'file')}; {len(left)} left.".replace("fixs", "fixes")
    ]
    if fixed:
        summaries = {rule.code: rule.summary for rule in all_rules()}
        lines += ["", "### What changes", "", "| rule | places | what was wrong |", "| --- | ---: | --- |"]
        lines += [
            f"| {row['code']} {row['rule']} | {row['count']} | {summaries[str(row['code'])]} |"
            for row in statistics(fixed)
        ]
    lines += ["", oldest] if (oldest := oldest_releases(plan.changes)) else []
    lines += _checklist("Fixable with `--unsafe-fixes`", [finding for finding in left if finding.fix is Safety.UNSAFE])
    lines += _checklist("Needs a person", [finding for finding in left if finding.fix is Safety.MANUAL])
    lines += ["", "### Notes", "", *(f"- {_markdown(note)}" for note in plan.notes)] if plan.notes else []
    return "\n".join(lines)


def _checklist(title: str, findings: Sequence[Finding]) -> list[str]:
    items = [
        f"- [ ] {_plain(location(finding))} **{finding.code}** {_markdown(finding.message)}" for finding in findings
    ]
    return ["", f"### {title}", "", *items] if items else []


def _markdown(message: str) -> str:
    """A message whose code spans stay code, and whose other text cannot be read as markup."""
    pieces = re.split(r"(?<!`)(`[^`]+`)(?!`)", printable(message))
    return "".join(
        piece if index % 2 and not re.search(r"[<|]", piece) else _plain(piece) for index, piece in enumerate(pieces)
    )


def _plain(text: str) -> str:
    entities = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "@": "&#64;"}
    return re.sub(r"[\\`*_\[\]|~#!$<>&@]", lambda match: entities.get(match[0], f"\\{match[0]}"), text)


FORMATS: dict[str, Callable[[Plan], str]] = {
    "json": as_json,
    "github": as_github,
    "sarif": as_sarif,
    "markdown": as_markdown,
}
