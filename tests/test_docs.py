import re
import runpy

import pytest
from support import TESTS, gradfix

ROOT = TESTS.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_rules_page_is_up_to_date():
    script = runpy.run_path(str(ROOT / "scripts" / "rules_page.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["rules_page"](), "run scripts/rules_page.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [each for each in targets if not (page.parent / each).exists()] == []


def test_the_readme_shows_the_real_diff(monkeypatch):
    # In place, as the README runs it: the rest of the checkout is read too, and can change the form of conversion.
    monkeypatch.chdir(ROOT)
    shown = re.search(r"(?s)```diff\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"))[1]
    patch = [line.rstrip() for line in gradfix("apply", "--diff", "examples/legacy").stdout.splitlines()]
    assert [line for line in shown.splitlines() if line.rstrip() not in patch] == []
