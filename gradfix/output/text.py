"""Findings and the summary, for a person at a terminal. The colours are dropped where they are not wanted."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from click import style

from gradfix.codemods import all_rules
from gradfix.model import Finding, Plan, Safety
from gradfix.output.terminal import printable, relative

_LABELS = {Safety.SAFE: ("fixable", "green"), Safety.UNSAFE: ("unsafe fix", "yellow"), Safety.MANUAL: ("manual", "red")}
_WIDEST_SOURCE = 160


def location(finding: Finding) -> str:
    cell = "" if finding.cell is None else f"cell {finding.cell}:"
    return f"{printable(relative(finding.path))}:{cell}{finding.line}:{finding.column}"


def describe(finding: Finding) -> str:
    label, colour = _LABELS[finding.fix]
    code = style(finding.code, fg=colour, bold=True)
    heading = (
        f"{style(location(finding), bold=True)}: {code} {printable(finding.message)} {style(f'[{label}]', dim=True)}"
    )
    return "\n".join([heading, *_excerpt(finding, colour)])


def _excerpt(finding: Finding, colour: str) -> list[str]:
    line, column = finding.source_line.rstrip("\r\n"), finding.column - 1
    if not line.strip():
        return []
    start = max(0, column - _WIDEST_SOURCE // 2)
    before = "..." * bool(start) + printable(line[start:column].replace("\t", " ").lstrip())
    after = printable(line[column : start + _WIDEST_SOURCE].replace("\t", " ")).rstrip()
    width = sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in before)
    return [
        f"    {before}{after}{'...' * (len(line) > start + _WIDEST_SOURCE)}",
        f"    {' ' * width}{style('^', fg=colour)}",
    ]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def summary(plan: Plan, fixed_as: str, detail: str = "") -> str:
    """One line of counts and then the plan's notes. `fixed_as` is "fixed", "fixable" or the like."""
    if not plan.findings:
        return "Nothing found."
    fixed = sum(finding.fixed for finding in plan.findings)
    left = Counter(finding.fix for finding in plan.remaining)
    manual = left[Safety.MANUAL]
    counts = [
        style(f"{fixed} {fixed_as}{detail}", fg="green" if fixed else None),
        style(f"{left[Safety.UNSAFE]} fixable with --unsafe-fixes", fg="yellow" if left[Safety.UNSAFE] else None),
        style(f"{manual} need{'s' * (manual == 1)} a person", fg="red" if manual else None),
    ]
    return "\n".join([f"{', '.join(counts)}.", *(f"Note: {printable(note)}" for note in plan.notes)])


def reasons(plan: Plan) -> list[str]:
    """For each rule that changed something: how often, and what was wrong."""
    summaries = {rule.code: rule.summary for rule in all_rules()}
    rows = statistics([finding for finding in plan.findings if finding.fixed])
    return [f"{row['count']:>5}  {style(row['code'], bold=True)}  {summaries[str(row['code'])]}" for row in rows]


def statistics(findings: Sequence[Finding]) -> list[dict[str, str | int]]:
    """One row for each rule that found something, the most frequent first."""
    rows: list[dict[str, str | int]] = []
    for (code, name), total in Counter(
        (finding.code, finding.rule) for finding in sorted(findings, key=lambda f: f.code)
    ).most_common():
        kinds = Counter(finding.fix for finding in findings if finding.code == code)
        rows.append({"code": code, "rule": name, "count": total, **{kind.value: kinds[kind] for kind in Safety}})
    return rows


def statistics_table(findings: Sequence[Finding]) -> list[str]:
    layout = "{count:>6} {safe:>6} {unsafe:>6} {manual:>6}  {code:5}  {rule}"
    heading: dict[str, str | int] = {key: key for key in ("count", "safe", "unsafe", "manual", "code", "rule")}
    return [layout.format(**row) for row in (heading, *statistics(findings))] if findings else []
