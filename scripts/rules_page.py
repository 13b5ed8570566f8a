"""Writes docs/rules.md from the rules' docstrings."""

from pathlib import Path

from gradfix.codemods import all_rules

PAGE = Path(__file__).parent.parent / "docs" / "rules.md"
_INTRODUCTION = """\
# Rules

<!-- Written by scripts/rules_page.py from the rules' docstrings. Edit those. -->

`gradfix explain CODE` shows the same pages. `GF0xx` is about input, `GF1xx` custom Functions and autograd, `GF2xx` the
PyTorch and torchvision API, `GF3xx` Python 2, the standard library and NumPy. `GF4xx` is what only a run shows:
[`revive`](revive.md) and [`gradcheck`](gradcheck.md) report it.

| code | name | finds |
| --- | --- | --- |
"""


def rules_page() -> str:
    rows, sections = [], []
    for rule in all_rules():
        summary = rule.summary.replace("|", "\\|") + ("" if rule.default else " Off by default.")
        rows.append(f"| [{rule.code}](#{rule.code.lower()}-{rule.name}) | {rule.name} | {summary} |\n")
        sections.append(f"\n## {rule.code} {rule.name}\n\n{rule.page}\n")
    return _INTRODUCTION + "".join(rows + sections)


if __name__ == "__main__":
    PAGE.write_text(rules_page(), encoding="utf-8")
