"""Small programs, judged by the numbers that they compute on real PyTorch after `apply --write`."""

import json
import re
import shutil
import tomllib
from contextlib import suppress

import pytest
from support import TESTS, assert_close, snapshot

CASES = sorted(path.parent for path in (TESTS / "cases").glob("*/*/case.toml"))


@pytest.mark.torch
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_case_holds(case, project):
    spec = tomllib.loads((case / "case.toml").read_text())
    shutil.copytree(case / "input", project.root, dirs_exist_ok=True)
    {"report": check_report, "clean": check_clean}.get(spec["kind"], check_numbers)(case, spec, project)


def check_numbers(case, spec, project):
    assert_close(project.fix().run(), json.loads((case / "expected.json").read_text()))
    text = b"\n".join(snapshot(project.root).values()).decode(errors="replace")
    assert [pattern for pattern in spec.get("shows", []) if not re.search(pattern, text)] == []


def check_clean(case, spec, project):
    assert project.findings() == []
    assert snapshot(project.fix().root) == snapshot(case / "input")


def check_report(case, spec, project):
    before = None
    with suppress(RuntimeError):
        before = project.run()
    with suppress(AssertionError, RuntimeError, FileNotFoundError):
        return check_numbers(case, spec, project)
    assert spec["file"] in [each["path"] for each in project.fix().findings()]
    if before is not None:
        assert_close(project.run(), before)
    return None
