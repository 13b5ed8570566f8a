"""`gradfix gradcheck` names the wrong backwards, accuses no sound one, and changes nothing."""

import re
import shutil

import pytest
from runtime_support import OLD_PYTHON, PYTHON_2, needs_old_torch, needs_python_2, report, source_line
from support import TESTS, gradfix

pytestmark = [pytest.mark.torch, pytest.mark.usefixtures("quick_runs")]

SCRIPTS = sorted((TESTS / "data" / "backwards").glob("*/*.py"))
CAUSES = {
    "incoming_ignored": "does not depend on the incoming gradient",
    "needs_input_grad_index": "`bias`.* zero or `None`",
    "sign": "`bottom`.* wrong sign",
    "transpose": "looks transposed",
    "duplicate_indices": "Only some elements",
    "shared_state": "state that changes in between",
    "second_order_intermediate": "second derivative",
    "swapped_gradients": "two gradients are swapped",
    "short_last_batch": "0.375 times",
}
CUBE = """
    import threading, torch

    class Cube(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            {forward}
            ctx.save_for_backward(x)
            return x ** 3

        @staticmethod
        def backward(ctx, grad):
            return grad * {slope} * ctx.saved_tensors[0] ** 2{comment}

    {before}
    x = torch.linspace(1, 2, 6).requires_grad_()
    for step in range(2):
        (Cube.apply(x) * 0.5).sum().backward()
    {after}
"""
WITH_A_THREAD = "threading.Thread(target=threading.Event().wait, daemon=True).start()"


def cube(slope=3, forward="", comment="", before="", after=""):
    return CUBE.format(slope=slope, forward=forward, comment=comment, before=before, after=after)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_each_script_gets_its_verdict(script, project):
    shutil.copy(script, "main.py")

    code, found = report("gradcheck", "--", "main.py")

    verdict = found["functions"][0]["verdict"]
    if script.parent.name == "sound":
        assert code == 0 and verdict in (["agrees"] if "mended" in script.stem else ["agrees", "surrogate"])
    else:
        assert (code, verdict) == (1, "differs")
        assert source_line(project.root, found["findings"][0]).startswith("return ")
        assert re.search(CAUSES.get(script.stem, "is off by"), str(found["findings"]))


@pytest.mark.parametrize("before", ["", WITH_A_THREAD], ids=["forked", "on-copies"])
@pytest.mark.parametrize(("slope", "verdict"), [(3, "agrees"), (3.03, "differs")])
def test_a_constant_factor_of_one_percent_is_found(project, slope, verdict, before):
    project.write(cube(slope, before=before))
    assert report("gradcheck", "--", "main.py")[1]["functions"][0]["verdict"] == verdict


def test_a_small_uneven_error_is_not_called_agreement(project):
    project.write(cube("(3 + 0.1 * ctx.saved_tensors[0].sin() * (ctx.saved_tensors[0] - 1))"))
    code, found = report("gradcheck", "--", "main.py")
    assert (code, found["functions"][0]["verdict"], found["functions"][0]["kind"]) == (0, "unchecked", "near")


def test_a_marked_gradient_is_a_surrogate(project):
    project.write(cube(2, comment="  # noqa: GF405"))
    code, found = report("gradcheck", "--", "main.py")
    assert (code, found["findings"], found["functions"][0]["kind"]) == (0, [], "marked")


@pytest.mark.parametrize("before", ["", WITH_A_THREAD], ids=["forked", "on-copies"])
def test_the_check_changes_nothing_that_the_script_draws_reads_or_writes(project, before):
    project.write("1\n2\n3\n" * 9000, "lines.txt").write(
        cube(
            forward="calls.append(torch.rand(1).item()); lines.read(2); print(1, file=log, flush=True); "
            "open('other.log', 'a').write('1')",
            before=f"{before}\n    torch.manual_seed(0)\n"
            "    calls, lines, log = [], open('lines.txt', 'rb', 0), open('log', 'w')",
            after="torch.manual_seed(0)\n    assert calls == [torch.rand(1).item(), torch.rand(1).item()]\n"
            "    assert (lines.tell(), open('log').read(), open('other.log').read()) == (4, '1\\n1\\n', '11')",
        )
    )

    code, found = report("gradcheck", "--", "main.py")

    assert (code, found["failure"], found["functions"][0]["verdict"]) == (0, None, "agrees")
    assert not (project.root / "log").exists()


def test_a_forward_that_cannot_be_repeated_without_a_fork_is_unchecked(project):
    project.write(cube(forward="x = x * next(gains)", before=f"{WITH_A_THREAD}; gains = iter(range(1, 999))"))
    assert report("gradcheck", "--", "main.py")[1]["functions"][0]["kind"] == "unrepeatable"


def test_a_script_that_fails_gives_exit_2_and_keeps_its_verdicts(project):
    project.write(cube(after="raise ValueError('late')"))
    result = gradfix("gradcheck", "--", "main.py")
    assert result.exit_code == 2 and "Cube      agrees" in result.stdout and "late" in result.stderr


def test_the_functions_of_a_test_suite_are_checked(project):
    project.write(cube(2, after="def test_nothing_raised(): assert x.grad is not None"), "test_cube.py")
    code, found = report("gradcheck", "--", "-m", "pytest", "-q")
    assert (code, found["findings"][0]["path"]) == (1, "test_cube.py")


@pytest.mark.parametrize(
    "python",
    [pytest.param(OLD_PYTHON, marks=needs_old_torch), pytest.param(PYTHON_2, marks=needs_python_2)],
    ids=["1.1.0", "1.0.1"],
)
def test_legacy_functions_are_checked_on_an_old_pytorch(project, python):
    project.write("""
        import torch

        class Scale(torch.autograd.Function):
            def __init__(self, factor):
                self.factor = factor

            def forward(self, x):
                self.save_for_backward(x)
                return self.factor * x * x

            def backward(self, grad):
                return 2 * self.factor * grad * self.saved_tensors[0]

        class Wrong(Scale):
            def backward(self, grad):
                return grad * self.saved_tensors[0]

        x = torch.linspace(1, 2, 6).requires_grad_()
        Wrong(3)(Scale(2)(x)).sum().backward()
    """)

    _, found = report("gradcheck", "--python", python, "--", "main.py")

    assert {row["name"]: row["verdict"] for row in found["functions"]} == {"Scale": "agrees", "Wrong": "differs"}
