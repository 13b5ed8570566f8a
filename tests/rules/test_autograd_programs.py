"""The golden programs of GF115 to GF134 check their own numbers. Here they run on PyTorch."""

import shutil

import pytest
from support import TESTS

from gradfix.codemods import all_rules

RULES = [rule.name for rule in all_rules() if "GF115" <= rule.code <= "GF139"]
CASES = [case for rule in RULES for case in sorted((TESTS / "golden" / rule).iterdir())]


def runs(folder, project):
    # Optimizers and checkpoints load this on first use, which would cost each fork seconds.
    import torch._dynamo  # noqa: F401

    shutil.copytree(folder, project.root, dirs_exist_ok=True)
    return project.write(f"{project.read()}print(1)\n").run()


@pytest.mark.torch
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_a_program_fails_just_if_it_is_reported_and_runs_once_repaired(case, project):
    if (case / "findings.txt").read_text(encoding="utf-8"):
        with pytest.raises(RuntimeError):
            runs(case / "before", project)
    else:
        assert runs(case / "before", project)
    if (case / "after").exists():
        assert runs(case / "after", project)
