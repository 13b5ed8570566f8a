"""Programs that run today and come close to a rule's pattern. The safe fixes must not change what they print."""

import shutil

import pytest
from support import TESTS, run_program

RUNNER = """
import contextlib, io, json, runpy, sys, warnings
import torch

warnings.simplefilter("ignore")
torch.manual_seed(0)
sys.path.insert(0, {root!r})
with contextlib.redirect_stdout(io.StringIO()) as printed:
    runpy.run_path({root!r} + "/main.py", run_name="__main__")
print(json.dumps(printed.getvalue()))
"""


@pytest.mark.torch
@pytest.mark.parametrize("program", sorted((TESTS / "data" / "working").iterdir()), ids=lambda path: path.name)
def test_output_stays(program, project, tmp_path_factory):
    shutil.copytree(program, project.root, dirs_exist_ok=True)
    runner = tmp_path_factory.mktemp("runner") / "runner.py"
    runner.write_text(RUNNER.format(root=str(project.root)))
    before = run_program(runner)
    assert "GF002" not in project.fix().codes()
    assert before and run_program(runner) == before
