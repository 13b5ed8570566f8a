"""`gradfix revive` as a whole: its rehearsal, its limits, and what it says when it cannot repair."""

import json
import shutil
import subprocess
import tomllib

import pytest
from runtime_support import report, source_line
from support import TESTS, assert_close, gradfix, snapshot

pytestmark = [pytest.mark.torch, pytest.mark.usefixtures("quick_runs")]

CASES = sorted(path.parent for path in (TESTS / "data" / "run").glob("*/case.toml"))
TRAINING = """
    import json, time, torch

    model = torch.nn.Linear(2, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

    def train():
        loss = model(torch.ones(2)).sum()
        loss.backward()
        return loss

    def evaluate():
        time.sleep(0.01)
        return model(torch.ones(2)).sum().detach()
"""


def revive(*flags):
    return report("revive", *flags, "--", "main.py")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case_holds(case, project):
    shutil.copytree(case / "input", project.root, dirs_exist_ok=True)

    code, found = revive("--write")

    if tomllib.loads((case / "case.toml").read_text())["kind"] == "fix":
        assert (code, found["verdict"], found["failure"]) == (0, "runs", None)
        assert_close(project.run(), json.loads((case / "expected.json").read_text()))
    else:
        assert [finding["path"] for finding in found["findings"] if finding["code"].startswith("GF4")]


def test_the_example_needs_a_run_and_its_patch_applies(project):
    shutil.copytree(TESTS.parent / "examples" / "stuck", project.root, dirs_exist_ok=True)
    before = snapshot(project.root)

    result = gradfix("revive", "--", "train.py")

    assert (result.exit_code, snapshot(project.root)) == (0, before)
    assert "GF412 same-count" in result.stderr and "runs: the script ran to its end" in result.stderr
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "apply"], input=result.stdout_bytes, check=True)
    assert ".reshape_as(hardness)" in project.read("train.py")


def test_the_readme_s_command_works_in_place(monkeypatch):
    # The checkout's own pin of torch is read too, and must not make the example look new.
    monkeypatch.chdir(TESTS.parent)
    code, found = report("revive", "--project", "examples/stuck", "--", "examples/stuck/train.py")
    assert code == 0 and ".reshape_as(hardness)" in found["patch"]


def test_what_a_run_saw_mends_a_silent_division(project):
    project.write("""
        import json, pickle, torch
        counts, weights = pickle.loads(pickle.dumps([torch.tensor([7, 9]), torch.tensor([1.0])]))
        print(json.dumps([(counts / 2).tolist(), (weights / 2).tolist()]))
    """)

    _, found = revive("--write", "--from-torch", "1.0")

    assert project.run() == [[3, 4], [0.5]]
    assert [(each["code"], each["message"].endswith("A run showed this.")) for each in found["repaired"]] == [
        ("GF207", True)
    ]


def test_an_expression_that_was_two_things_is_not_settled(project):
    project.write("""
        import pickle, torch
        for value in pickle.loads(pickle.dumps([torch.tensor([7]), torch.tensor([1.0])])):
            half = value / 2
    """)
    assert revive("--from-torch", "1.0")[1]["repaired"] == []


def test_code_that_runs_gets_only_what_apply_gives_it(project):
    project.write("""
        import pickle, torch
        counts = pickle.loads(pickle.dumps(torch.tensor([7, 9])))
        try:
            first = counts.sum().data[0]
        except IndexError:
            first = counts.sum().item()
        print(counts / 2, (counts > 7) + (counts > 1), first)
    """)
    code, found = revive()
    assert (code, found["patch"].encode()) == (0, gradfix("apply", "--diff").stdout_bytes)


@pytest.mark.parametrize(
    "loop",
    ["for step in range(10**9):", "for step, _ in enumerate(iter(int, 1)):", "step = 0\n    while (step := step + 1):"],
    ids=["range", "iterator", "while"],
)
def test_a_blocker_behind_an_endless_loop_is_reached(project, loop):
    project.write(f"""{TRAINING}
    {loop}
        loss = train()
        if step % 10**8 == 10**8 - 1:
            json.dumps(getattr(loss, "detach")())
    """)

    code, found = revive()

    assert (code, [each["code"] for each in found["repaired"]]) == (0, ["GF411"])
    assert any("rehearsal" in note for note in found["notes"])


@pytest.mark.parametrize(
    "ending",
    [
        "scores = [evaluate() for _ in range(1)]\n    for _ in range(149):\n        scores.append(evaluate())\n"
        "    torch.stack(scores) + torch.ones(150)",
        "kept = []\n    for turn in range(150):\n        score = evaluate()\n        if turn in (0, 147):\n"
        "            kept.append(score)\n    len(torch.stack(kept).squeeze())",
    ],
    ids=["count", "squeeze"],
)
def test_a_failure_that_shortening_caused_leads_to_no_edit(project, ending):
    project.write(f"{TRAINING}\n    {ending}\n")
    code, found = revive()
    assert (code, found["patch"], found["findings"]) == (0, "", []) and found["runs"] > 2


def test_full_cuts_no_loop(project):
    project.write(f"{TRAINING}\n    for _ in range(70):\n        evaluate(), train()\n")
    assert revive("--full")[1]["steps"] == 70 > revive()[1]["steps"]


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("import yaml_that_is_missing", "GF401", "-m pip install yaml_that_is_missing"),
        ("open('data/train.txt')", "GF402", "Data is missing"),
        ("weights = torch.ones(2, 3); weights @ weights", "GF400", "`weights` is float32 tensor of shape [2, 3]"),
        ("torch.ones(1).to('cuda')", "GF400", "pass --cpu"),
        ("raise SystemExit('no options')", "GF400", "no options"),
    ],
)
def test_what_cannot_be_repaired_is_a_finding_at_its_line(project, line, code, words):
    project.write(f"import torch\nfrom torch.autograd import Variable\nVariable(torch.ones(1))\n{line}\n")

    status, found = revive("--write")

    assert (status, found["verdict"], found["failure"]["code"]) == (1, "stuck", code)
    assert words in found["failure"]["message"] and source_line(project.root, found["findings"][-1]) == line
    assert "Variable" not in project.read()


def test_a_repair_that_does_not_get_past_its_statement_is_withdrawn(project):
    project.write("import pickle, torch\ntotal = pickle.loads(pickle.dumps(torch.ones(2).sum()))\ntotal[2]\n")
    code, found = revive()
    assert (code, found["patch"]) == (1, "")


def test_an_extension_that_is_not_built_is_named_with_its_command(project):
    project.write("create_extension('_ext.roi', sources=[])\n", "lib/build.py").write("from _ext import roi\n")
    assert "`cd lib && python build.py`" in revive()[1]["failure"]["message"]


@pytest.mark.parametrize("left", ["_ext/__init__.py", "_ext/roi/__init__.py"])
def test_what_an_earlier_build_left_does_not_hide_the_command(project, left):
    project.write("from torch.utils.ffi import create_extension\ncreate_extension('_ext.roi', [], [])\n", "build.py")
    project.write("from torch.utils.ffi import _wrap_function\nf = _wrap_function\n" * ("roi" in left), left)
    project.write("from _ext import roi\n")
    assert "once the changes are written: `cd . && python build.py`" in revive()[1]["failure"]["message"]


def test_a_script_that_swallows_every_error_is_repaired_and_not_called_running(project):
    project.write(f"""{TRAINING}
    for batch in range(3):
        try:
            getattr(torch.ones(2, 3), "t")().view(-1)
            train()
        except Exception:
            continue
    """)
    code, found = revive()
    assert (code, found["steps"], len(found["repaired"])) == (0, 3, 1)


def test_an_error_that_a_handler_hides_is_a_finding(project):
    project.write(
        f"{TRAINING}\n    train()\n    try:\n        len(evaluate())\n"
        "        print(1)\n    except Exception:\n        pass\n"
    )
    code, found = revive()
    assert (code, found["patch"], [each["code"] for each in found["findings"]]) == (0, "", ["GF404"])


def test_a_script_with_no_branch_for_the_cpu(project):
    project.write(
        f"{TRAINING}\n    assert torch.cuda.is_available()\n    torch.zeros(1, device='cuda').cuda()\n    train()\n"
    )
    code, found = revive("--cpu")
    assert code == 0 and any("told of a GPU" in note for note in found["notes"])


def test_pretrained_weights_are_not_downloaded(project):
    project.write(f"""{TRAINING}
    from torch.utils import model_zoo
    model.load_state_dict(model_zoo.load_url("file:///nowhere/weights-of-a-test.pth"))
    """)
    code, found = revive()
    assert code == 0 and any("without the pretrained weights" in note for note in found["notes"])


def test_findings_in_code_that_never_ran_are_told_apart(project):
    project.write("import torch\n\ndef unused(action, reward):\n    action.reinforce(reward)\n")
    assert [each["ran"] for each in revive()[1]["findings"]] == [False]


@pytest.mark.parametrize(("flags", "words"), [(["--max-runs", "1"], "--max-runs"), (["--timeout", "1"], "--timeout")])
def test_a_cap_ends_in_a_clear_message(project, flags, words):
    project.write("import time\n" + "time.sleep(30)\n" * (words == "--timeout"))
    code, found = revive(*flags)
    assert (code, found["verdict"]) == (1, "stuck") and words in found["message"]


def test_ctrl_c_reports_and_writes_nothing(project):
    project.write(
        "import os, signal, time\nfor _ in xrange(1):\n    os.kill(os.getpid(), signal.SIGINT)\n    time.sleep(9)\n"
    )
    code, found = revive("--write")
    assert (code, found["written"], len(found["repaired"])) == (1, False, 1) and "xrange" in project.read()


def test_no_script_gives_exit_2(project):
    assert gradfix("revive", "--", "missing.py").exit_code == 2


@pytest.mark.parametrize(
    "ending",
    [
        "np.array([scores, list(range(150))])",
        "[0, 1][1 if len(scores) == 150 else 0.0]",
        "np.zeros(len(scores) // 150 or 0.5)",
    ],
)
def test_an_error_that_depends_on_a_count_is_confirmed_before_any_edit(project, ending):
    project.write(
        f"{TRAINING}\n    import numpy as np\n    scores = [float(evaluate()) for _ in range(150)]\n    {ending}\n"
    )
    code, found = revive()
    assert (code, found["patch"]) == (0, "")


@pytest.mark.parametrize(
    "edit", ["flat.data.clamp_(0, 1)", "flat[:3].zero_()", "torch.nn.init.constant_(flat, 0)", "grid.mul_(2)"]
)
def test_a_view_whose_sharing_matters_is_not_made_a_copy(project, edit):
    project.write(
        f"import torch\ngrid = torch.ones(2, 3).t().clone()\nflat = grid.view(-1)\n{edit}\nprint(flat, grid)\n"
    )
    code, found = revive()
    assert (code, found["patch"]) == (1, "")


@pytest.mark.parametrize(
    "bug",
    [
        "with torch.no_grad(): torch.ones(2, 3) + torch.ones(3, 2)",
        "with torch.inference_mode(): counts = torch.tensor([2, 1]); counts /= 3",
    ],
)
def test_a_real_bug_in_newer_code_is_not_given_an_old_meaning(project, bug):
    project.write(f"import torch\n{bug}\n")
    code, found = revive()
    assert (code, found["patch"]) == (1, "")


@pytest.mark.parametrize(
    "ending",
    [
        "try:\n        train(), train(), 1 / 0\n    except Exception:\n        pass",
        "try:\n        model(torch.ones(7))\n    except (RuntimeError, ValueError):\n        pass",
        "import multiprocessing\n    multiprocessing.get_context('fork').Process(target=lambda: train() / {}).start()",
        "if not json.loads('[]'):\n        exit()\n    train()",
    ],
    ids=["around-the-training", "every-batch", "in-a-worker", "gives-up"],
)
def test_a_failure_that_ends_with_status_0_is_still_stuck(project, ending):
    project.write(f"{TRAINING}\n    from sys import exit\n    {ending}\n")
    code, found = revive()
    assert (code, found["failure"]["code"]) == (1, "GF400")


def test_watching_leaves_a_working_script_working(project):
    project.write("""
        import pickle, subprocess, sys, torch

        class Learner(torch.nn.Linear):
            def parameters(self):
                return [self.weight]

        for step in range(2):
            Learner(1, 1)(torch.ones(1)).backward()
        # As a function that joblib sends to a worker takes its globals along.
        hooks = pickle.dumps(globals()["__gradfix__"])
        check = "import pickle, sys; assert pickle.load(sys.stdin.buffer).shortened('place', [1]) == [1]"
        subprocess.run([sys.executable, "-c", check], input=hooks, check=True)
    """)
    assert revive()[0] == 0


def test_no_such_module_gives_exit_2(project):
    assert gradfix("revive", "--", "-m", "missing").exit_code == 2


def test_a_loop_s_own_expression_is_seen_as_it_is(project):
    project.write("""
        import json, pickle, torch
        import options
        counts = pickle.loads(pickle.dumps(torch.tensor([7, 9])))
        for half in counts / 2:
            match half:
                case options.SMALL.value:
                    print(json.dumps(half.item()))
    """).write("import types\nSMALL = types.SimpleNamespace(value=3)\n", "options.py")
    assert revive("--write", "--from-torch", "1.0")[0] == 0 and project.run() == 3


def test_a_test_suite_can_be_revived(project):
    project.write(
        "import torch\n\ndef test_total():\n    assert len(getattr(torch.ones(2), 'sum')()) == 1\n", "test_it.py"
    )
    code, found = report("revive", "--", "-m", "pytest", "-q")
    assert (code, [repair["code"] for repair in found["repaired"]]) == (0, ["GF410"])
