import json
import os
from pathlib import Path

import jsonschema
import pytest
from support import gradfix

from gradfix import Finding, Plan, Safety
from gradfix.output.formats import as_github, as_markdown, as_sarif
from gradfix.output.text import describe

HOSTILE = "`x[0]` 100% <img src=x> [a](b) @all {0} |\n::error::\x1b[2J"


@pytest.fixture
def plan(project):
    path = project.root / "a, b: *c*.py"
    manual = Finding(path, 2, 3, "GF109", "direct-forward-call", HOSTILE, Safety.MANUAL, source_line="\tx\x1b[2J")
    fixed = Finding(project.root / "n.ipynb", 1, 1, "GF101", "legacy-function", "Old.", Safety.SAFE, True, cell=4)
    return Plan((manual, fixed), (manual,))


def test_json_fields(project):
    project.write("import numpy as np\né = np.float(1)\n", "pkg/a.py")
    (found,) = project.findings()
    assert found.pop("message")
    place = {"path": "pkg/a.py", "cell": None, "line": 2, "column": 5}
    assert found == {**place, "code": "GF320", "rule": "renamed-numpy-name", "fix": "safe"}


def test_text_shows_no_control_characters(plan):
    assert "\x1b[2J" not in describe(plan.findings[0])


def test_github_gives_one_escaped_line_a_finding(plan):
    first, second = as_github(plan).split("\n")
    assert first.startswith("::error file=a%2C b%3A *c*.py,line=2,col=3,title=GF109 direct-forward-call::`x[0]` 100%25")
    assert "%0A::error::\\x1b" in first
    assert second == "::warning file=n.ipynb,line=1,col=1,title=GF101 legacy-function::Cell 4, line 1: Old."


def test_markdown_lets_no_markup_through(plan):
    page = as_markdown(plan)
    assert "| GF101 legacy-function | 1 |" in page.partition("### Needs a person")[0]
    assert "- [ ] a, b: \\*c\\*.py:2:3 **GF109** `x[0]` 100% &lt;img src=x&gt; \\[a\\](b) &#64;all {0} \\|\\\\n" in page


def test_sarif_escapes_paths_and_messages(plan):
    result = json.loads(as_sarif(plan))["runs"][0]["results"][0]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%2C%20b%3A%20%2Ac%2A.py"
    assert "\\[a\\](b) @all {{0}}" in result["message"]["text"]


@pytest.mark.skipif("GRADFIX_SARIF_SCHEMA" not in os.environ, reason="GRADFIX_SARIF_SCHEMA names the schema's file")
def test_sarif_fits_its_schema(plan):
    schema = json.loads(Path(os.environ["GRADFIX_SARIF_SCHEMA"]).read_text(encoding="utf-8"))
    for log in (as_sarif(plan), gradfix("check", "--format", "sarif").stdout):
        jsonschema.validate(json.loads(log), schema, format_checker=jsonschema.FormatChecker())


def test_a_finding_in_a_notebook_points_at_its_line_of_json(project):
    cell = {"cell_type": "code", "source": ["import numpy as np\n", "x = np.float(1)"]}
    project.write(json.dumps({"cells": [cell]}, indent=1), "n.ipynb")
    (result,) = json.loads(gradfix("check", "--format", "sarif").stdout)["runs"][0]["results"]
    line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
    assert "np.float" in project.read("n.ipynb").splitlines()[line - 1]
