"""Each `golden/runs/<rule>/<case>/` holds `before.py`, `after.py` unless nothing changes, and maybe `flags`.

A program that gets a repair checks its own numbers, so it ends only if the repair is right.
"""

import shutil

import pytest
from runtime_support import report
from support import TESTS

from gradfix.codemods import all_rules

pytestmark = [pytest.mark.torch, pytest.mark.usefixtures("quick_runs")]

GOLDEN = TESTS / "golden" / "runs"
CASES = sorted(path.parent for path in GOLDEN.glob("*/*/before.py"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_the_repair_and_the_verdict(case, project, request):
    shutil.copy(case / "before.py", "main.py")
    flags = (case / "flags").read_text().split() if (case / "flags").exists() else []

    _, found = report("revive", "--write", "--select", case.parent.name, *flags, "--", "main.py")

    if request.config.getoption("--update-golden") and found["repaired"]:
        shutil.copy("main.py", case / "after.py")
    is_repaired = case.name != "declined"
    assert found["verdict"] == ("runs" if is_repaired else "stuck"), found["failure"]
    assert project.read() == (case / ("after.py" if is_repaired else "before.py")).read_text()


@pytest.mark.parametrize("rule", [rule for rule in all_rules() if rule.code >= "GF410"], ids=lambda rule: rule.name)
def test_every_rule_has_a_case_that_it_repairs_and_one_that_it_declines(rule):
    assert {"repaired", "declined"} <= {case.name for case in CASES if case.parent.name == rule.name}
