"""Each `golden/<rule>/<case>/` holds `before/`, `findings.txt`, `after/` unless nothing changes, and maybe `flags`."""

import shutil
import subprocess
from dataclasses import replace

import pytest
from support import TESTS, gradfix, snapshot

from gradfix import config
from gradfix.codemods import all_rules

GOLDEN = TESTS / "golden"
CASES = sorted(path.parent for path in GOLDEN.glob("*/*/before"))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")


def prepare(case, project):
    shutil.copytree(case / "before", project.root, dirs_exist_ok=True)
    flags = (case / "flags").read_text().split() if (case / "flags").exists() else []
    return ["--select", case.parent.name, *flags]


def listing(findings):
    return "".join("{path}:{line}:{column}: {code} [{fix}] {message}\n".format(**each) for each in findings)


def update(case, project, findings):
    (case / "findings.txt").write_text(findings, encoding="utf-8")
    shutil.rmtree(case / "after", ignore_errors=True)
    if snapshot(project.root) != snapshot(case / "before"):
        shutil.copytree(project.root, case / "after", ignore=shutil.ignore_patterns(".git"))


@each_case
def test_findings_and_result(case, project, request):
    flags = prepare(case, project)
    findings = listing(project.findings(*flags))
    project.fix(*flags)
    if request.config.getoption("--update-golden"):
        update(case, project, findings)
    assert findings == (case / "findings.txt").read_text(encoding="utf-8")
    assert snapshot(project.root) == snapshot(case / "after" if (case / "after").exists() else case / "before")


@each_case
def test_git_apply_of_the_diff_equals_write(case, project):
    flags = prepare(case, project)
    if patch := gradfix("apply", "--diff", *flags).stdout_bytes:
        subprocess.run(["git", "init", "-q"], check=True)
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, check=True)
    assert snapshot(project.root) == snapshot(case / "after" if (case / "after").exists() else case / "before")


@each_case
def test_triggers_hide_nothing(case, project, monkeypatch):
    prepare(case, project)
    with_triggers = project.findings()
    untriggered = [replace(each, triggers=()) for each in all_rules()]
    monkeypatch.setattr(config, "all_rules", lambda: untriggered)
    assert project.findings() == with_triggers


@pytest.mark.parametrize(
    "rule", [each for each in all_rules() if each.code != "GF002" and not each.needs_a_run], ids=lambda rule: rule.name
)
def test_every_rule_has_a_case_that_it_reports_and_one_that_it_leaves(rule):
    listings = [path.read_text(encoding="utf-8") for path in (GOLDEN / rule.name).glob("*/findings.txt")]
    assert any(rule.code in each for each in listings)
    assert "" in listings
