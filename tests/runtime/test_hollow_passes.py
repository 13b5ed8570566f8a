"""Runs that end well and prove nothing are not called `ok` or `equal`."""

import pytest
from runtime_support import commit, report
from support import gradfix

pytestmark = [pytest.mark.torch, pytest.mark.usefixtures("quick_runs")]

OPS = """
    import torch

    class Twice(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x * 2

        @staticmethod
        def backward(ctx, grad):
            return grad * 2

    def step():
        Twice.apply(torch.ones(2, requires_grad=True)).sum().backward()
"""
LEGACY = """
    import torch

    class Twice(torch.autograd.Function):
        def forward(self, x):
            return x * 2

        def backward(self, grad):
            return grad * 2

    def step():
        Twice()(torch.ones(2, requires_grad=True)).sum().backward()
"""
SKIPS_BAD_BATCHES = """
    import ops, torch

    torch.ones(1, requires_grad=True).sum().backward()
    for batch in range(3):
        try:
            ops.step()
        except Exception:
            continue
"""


@pytest.mark.parametrize("wrong", ["grad * factor", "grad.repeat(3)"], ids=["in-backward", "on-return"])
def test_a_backward_that_always_raises_in_a_script_that_skips_bad_batches(project, wrong):
    project.write(OPS.replace("grad * 2", wrong), "ops.py").write(SKIPS_BAD_BATCHES)

    traced, verified = report("trace", "--", "main.py"), report("verify", "--", "main.py")

    assert (traced[0], traced[1]["functions"][0]["verdict"]) == (1, "raised an error")
    assert "the script caught the error" in traced[1]["faults"][0]["message"]
    assert (verified[0], verified[1]["verdict"]) == (1, "nothing-compared")


def test_a_caught_error_that_the_migration_brought_is_a_difference(project):
    commit(project.write(OPS, "ops.py").write(SKIPS_BAD_BATCHES).root)
    project.write(OPS.replace("grad * 2", "grad * factor"), "ops.py")

    _, found = report("verify", "--base", "HEAD", "--", "main.py")

    assert found["verdict"] == "broken" and 'fails only in the "after" run' in found["difference"]["message"]


@pytest.mark.parametrize(
    "start",
    ["threading.Thread(target=ops.step).start()", "concurrent.futures.ThreadPoolExecutor().submit(ops.step)"],
    ids=["thread", "pool"],
)
def test_the_legacy_error_in_a_thread_is_a_fault(project, start):
    project.write(LEGACY, "ops.py").write(f"import concurrent.futures, threading, ops\n{start}\n")
    code, found = report("trace", "--", "main.py")
    assert (code, [fault["code"] for fault in found["faults"]]) == (1, ["GF101"])


def test_a_thread_that_dies_only_after_the_migration_breaks_it(project):
    script = "import threading, ops\nops.step()\nthreading.Thread(target=lambda: 1 / 1).start()\n"
    commit(project.write(OPS, "ops.py").write(script).root)
    project.write(script.replace("1 / 1", "1 / 0"))
    assert report("verify", "--base", "HEAD", "--", "main.py")[1]["verdict"] == "broken"


@pytest.mark.parametrize(
    "start",
    [
        "ops.Twice.apply(ops.torch.ones(1)); multiprocessing.get_context('fork').Process(target=ops.step).start()",
        "subprocess.run([sys.executable, '-c', 'pass'])",
    ],
    ids=["fork", "program"],
)
def test_work_in_a_child_process_is_not_vouched_for(project, start):
    project.write(OPS, "ops.py").write(f"import multiprocessing, subprocess, sys, ops\n{start}\n")

    traced, verified = gradfix("trace", "--", "main.py"), report("verify", "--", "main.py")

    assert traced.exit_code == 2 and "No fault" not in traced.stdout and "child processes" in traced.stderr
    assert verified[1]["verdict"] == "nothing-compared" and "child processes" in verified[1]["message"]


def test_a_crash_inside_forward_is_not_called_no_fault(project):
    project.write(OPS.replace("x * 2", "x * factor"), "ops.py").write("import ops\nops.step()\n")
    result = gradfix("trace", "--", "main.py")
    assert result.exit_code == 2 and "The script failed after 0 backward passes" in result.stdout


def test_verify_needs_a_changed_statement_to_run(project):
    project.write(LEGACY, "ops.py").write("import ops, torch\ntorch.ones(1, requires_grad=True).sum().backward()\n")

    code, found = report("verify", "--", "main.py")

    assert (code, found["verdict"], found["changed"]) == (1, "nothing-compared", {"places": 3, "ran": 0})


def test_verify_says_how_many_changed_statements_ran(project):
    project.write(LEGACY + "\n    def unused(x):\n        return Twice()(x)\n", "ops.py").write(
        "import ops\nops.step()\n"
    )
    result = gradfix("verify", "--", "main.py")
    assert result.exit_code == 0 and "3 of 4 changed statements ran." in result.stdout


def test_before_gets_only_the_repairs_that_it_needs(project):
    # Told that this is Python 2, gradfix makes the quotient 0, and the script ran well without that.
    project.write("""
        import torch

        x = torch.ones(1, requires_grad=True)
        for count in xrange(2, 4):
            (x * (1 / count)).sum().backward()
    """)

    code, found = report("verify", "--from-python", "2", "--", "main.py")

    assert [(repair["code"], repair["line"]) for repair in found["before_repairs"]] == [("GF302", 4)]
    assert (code, found["verdict"]) == (1, "repaired")
    assert any("GF310" in note for note in found["notes"])


def test_a_fix_that_changes_working_code_is_not_equal(project):
    project.write("""
        import torch

        x = torch.ones(1, requires_grad=True)
        w = torch.tensor([2 ** -k for k in range(3)]); w /= w.sum()
        (x * w * (torch.tensor([3]) / 2)).sum().backward()
    """)

    code, found = report("verify", "--from-torch", "0.4", "--", "main.py")

    assert (code, found["before_repairs"]) == (1, [])


def test_gradients_that_are_all_nan_are_noted(project):
    project.write("import torch\nweight = torch.zeros(2, requires_grad=True)\n(weight.sqrt() * 0).sum().backward()\n")
    notes = report("verify", "--", "main.py")[1]["notes"]
    assert any("`weight` in step 1 is all NaN" in note for note in notes)
