"""`verify` accepts right migrations, and says what kind of difference a wrong one makes."""

import textwrap

import pytest
from runtime_support import OLD_PYTHON, cases, commit, gather, needs_old_torch, report
from support import gradfix, snapshot

pytestmark = [pytest.mark.torch, pytest.mark.usefixtures("quick_runs")]

TRAIN = """
    import torch
    from ops import make

    weight = torch.tensor([1.0, 2.0], requires_grad=True)
    layer = make()
    for step in range(3):
        (layer(layer(weight * 3) + 1) ** 2).sum().backward()
"""
LEGACY = """
    import torch

    class Reverse(torch.autograd.Function):
        def __init__(self):
            self.calls = 0

        def forward(self, x):
            self.calls += 1
            return x * 1.0

        def backward(self, grad):
            return -grad * self.calls

    class Unused(torch.autograd.Function):
        def forward(self, x):
            return x + 1

    def make():
        first, second, order = Reverse(), Reverse(), []
        return lambda x: order.append(0) or (first if len(order) % 2 else second)(x)
"""
# A person's migration: the class has another name, and the input is no longer the first tensor.
MIGRATED = """
    import itertools
    import torch

    class Flip(torch.autograd.Function):
        @staticmethod
        def forward(ctx, calls, x):
            if ctx is not None:
                ctx.calls = calls
            return x * 1.0

        @staticmethod
        def backward(ctx, grad):
            return None, -grad * ctx.calls

    def make():
        counter = itertools.count(2)
        return lambda x: Flip.apply(torch.tensor(next(counter) // 2), x)
"""
AS_MODULE = """
    import torch

    class Reverse(torch.nn.Module):
        def forward(self, x):
            return x * 1.0

        def backward(self, grad):
            return -grad

    make = Reverse
"""
CALL = "Flip.apply(torch.tensor(next(counter) // 2), x)"


def by_hand(project, migrated, *flags, legacy=LEGACY, train=TRAIN):
    commit(project.write(train).write(legacy, "ops.py").root)
    project.write(migrated, "ops.py")
    return report("verify", "--base", "HEAD", *flags, "--", "main.py")


@pytest.mark.parametrize(
    "flags", [[], pytest.param(["--old-python", OLD_PYTHON], marks=needs_old_torch)], ids=["emulated", "old"]
)
def test_own_migration_of_the_static_cases_is_confirmed(project, flags):
    gather(project.root, cases("static", oracle="torch 1.1.0"))
    before = snapshot(project.root)

    code, found = report("verify", *flags, "--", "run_all.py")

    assert (code, found["difference"], found["never_ran"]) == (0, None, [])
    assert found["emulated"] == (not flags) and found["compared"]["backward"] >= 35
    assert snapshot(project.root) == before


def test_a_right_migration_by_hand_is_confirmed(project):
    code, found = by_hand(project, MIGRATED)

    assert (code, found["verdict"]) == (0, "equal")
    assert found["compared"] == {"steps": 3, "forward": 6, "backward": 6, "losses": 3, "leaves": 3}
    assert [(each["name"], each["path"]) for each in found["never_ran"]] == [("Unused", "ops.py")]


@pytest.mark.parametrize(
    ("migrated", "step", "function", "message"),
    [
        (MIGRATED.replace("-grad *", "-1.01 * grad *"), 1, "Flip", "gradient of input 1 is off by 0.14 (1%)"),
        (MIGRATED.replace("next(counter) // 2", "1"), 2, "Flip", "gradient of input 1 is off by 14 (50%)"),
        (AS_MODULE, 1, "Reverse", "ran here as a Function before"),
        (MIGRATED.replace(CALL, "Flip.forward(None, 1, x)"), 1, "Reverse", "ran here as a Function before"),
        (MIGRATED.replace(CALL, f"x if x[0] == 3 else {CALL}"), 1, "Reverse", "ran here as a Function before"),
        (MIGRATED.replace("return None, -", "return -"), 1, None, "incorrect number of gradients"),
    ],
    ids=["one-percent", "counter-resets", "module", "direct-forward", "one-call-lost", "crash"],
)
def test_a_wrong_migration_is_rejected(project, migrated, step, function, message):
    code, found = by_hand(project, migrated)

    assert (code, found["verdict"]) == (1, "broken")
    assert (found["difference"]["step"], found["difference"]["function"]) == (step, function)
    assert message in found["difference"]["message"]


@pytest.mark.parametrize(
    ("group", "name", "rule"),
    [("grad", "edited_through_numpy", "GF105"), ("threads", "parameters_passed_as_data", "GF106")],
)
def test_a_repair_has_its_own_verdict(project, group, name, rule):
    gather(project.root, [case for case in cases(group) if case.name == name])

    code, found = report("verify", "--", f"{name}/main.py")

    assert (code, found["verdict"], found["difference"]["code"]) == (1, "repaired", rule)


def test_a_repair_does_not_hide_a_wrong_gradient(project):
    edits_its_gradient = LEGACY.replace("-grad * self.calls", "grad.mul_(-self.calls)")
    _, found = by_hand(project, MIGRATED.replace("-grad *", "-1.01 * grad *"), legacy=edits_its_gradient)
    assert found["verdict"] == "broken"


def test_inputs_that_differ_have_their_own_verdict(project):
    unseeded = TRAIN.replace("weight * 3", "weight * __import__('random').SystemRandom().random()")
    code, found = by_hand(project, MIGRATED, "--rtol", "0", "--atol", "0", train=unseeded)
    assert (code, found["verdict"], found["difference"]["tensor"]) == (1, "inputs-differ", "input 1")


def test_one_wrong_entry_of_a_large_gradient_is_found(project):
    large = TRAIN.replace("torch.tensor([1.0, 2.0], requires_grad=True)", "torch.rand(300, 1001, requires_grad=True)")
    wrong = "grad = grad.clone(); grad[123, 457] = 0; return None, -grad"
    _, found = by_hand(project, MIGRATED.replace("return None, -grad", wrong), train=large)
    assert (found["verdict"], found["difference"]["tensor"]) == ("broken", "gradient of input 1")


def test_nothing_compared_is_no_pass(project):
    project.write(LEGACY, "ops.py").write("import ops\n")

    result = gradfix("verify", "--", "main.py")

    assert result.exit_code == 1
    assert "nothing-compared:" in result.stdout and "Reverse (ops.py:3)" in result.stdout
    assert "Legacy calls were emulated" in result.stdout


def test_a_script_that_fails_before_is_exit_2(project):
    project.write("\n\nx = 1\nraise ValueError('no data')\n")
    result = gradfix("verify", "--", "main.py")
    assert result.exit_code == 2 and "main.py:2: ValueError: no data" in result.stderr


def test_scripts_read_data_and_import_the_right_version_but_write_nothing(project, tmp_path_factory):
    project.write("weights", "runs/best.pt").write("first\n", "log.txt").write("1", "data/scale.txt")
    commit(project.write(LEGACY, "ops.py").root)
    project.write(MIGRATED.replace("-grad *", "-2 * grad *"), "ops.py")
    driver = tmp_path_factory.mktemp("elsewhere") / "driver.py"
    setup = f"""
        import os, pathlib, sys, torch
        sys.path.insert(0, {str(project.root)!r})
        assert open("data/scale.txt").read() == "1" and not os.path.exists("runs/new")
        assert os.path.exists("../{driver.parent.name}/driver.py")
        os.makedirs("runs/new")
        torch.save(torch.ones(1), "runs/best.pt")
        with open("log.txt", "a") as log:
            log.write("second")
        assert pathlib.Path("log.txt").read_text() == "first\\nsecond"
        pathlib.Path("data/scale.txt").write_text("2")
    """
    driver.write_text(textwrap.dedent(setup) + textwrap.dedent(TRAIN))
    before, index = snapshot(project.root), (project.root / ".git" / "index").read_bytes()

    _, found = report("verify", "--base", "HEAD", "--", driver)

    assert (found["verdict"], found["difference"]["relative_error"]) == ("broken", 1)
    assert snapshot(project.root) == before and (project.root / ".git" / "index").read_bytes() == index


@needs_old_torch
def test_the_probe_keeps_no_graph_alive(project):
    # PyTorch 1.1 drops a reused instance's gradient if the graph of its last call is freed after the next call.
    project.write(LEGACY, "ops.py").write("""
        import torch
        from ops import Reverse

        def step(reverse):
            x = torch.ones(2, requires_grad=True)
            loss = (reverse(x * 2) + x).sum()
            loss.backward()
            return loss.detach()

        reverse = Reverse()
        print([step(reverse) for _ in range(3)])
    """)
    assert report("verify", "--old-python", OLD_PYTHON, "--", "main.py")[1]["verdict"] == "equal"


@needs_old_torch
def test_a_gradient_that_the_old_torch_dropped_is_not_blamed_on_the_migration(project):
    project.write(LEGACY, "ops.py").write("""
        import torch
        from ops import Reverse

        reverse, x = Reverse(), torch.ones(2, requires_grad=True)
        for step in range(3):
            loss = (reverse(x * 2) + x).sum()
            loss.backward()
    """)

    _, verified = report("verify", "--old-python", OLD_PYTHON, "--", "main.py")
    _, traced = report("trace", "--python", OLD_PYTHON, "--", "main.py")

    assert (verified["verdict"], verified["difference"]["step"], verified["difference"]["code"]) == (
        "repaired",
        2,
        "GF101",
    )
    assert [(fault["cause"], fault["line"]) for fault in traced["faults"]] == [("instance-reused", 6)]
