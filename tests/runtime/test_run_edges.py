"""Scripts and test suites that could mislead `trace` and `verify`."""

import pytest
from runtime_support import OLD_PYTHON, commit, needs_old_torch, report
from support import snapshot

pytestmark = pytest.mark.torch

OPS = """
    import torch

    class Twice(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: x * 2)
        backward = staticmethod(lambda ctx, grad: grad * 2)

    def twice():
        return Twice.apply(torch.ones(2, requires_grad=True))
"""


def test_the_script_finds_its_own_file_after_changing_folder(project):
    project.write("""
        import atexit, os, pickle, sys, torch

        assert sys.argv == ["main.py"]
        os.chdir("/")
        assert os.path.isfile(__file__)

        class Twice(torch.autograd.Function):
            forward = staticmethod(lambda ctx, x: x * 2)

        atexit.register(lambda: pickle.dumps(Twice) and Twice.apply(torch.ones(1)))
    """)

    code, found = report("trace", "--", "main.py")

    assert (code, [row["path"] for row in found["functions"]]) == (0, ["main.py"])


def test_a_backward_pass_in_a_later_test_does_not_count_against_an_earlier_one(project):
    tests = """
        import torch
        from ops import Twice, twice

        def test_forward():
            assert Twice.apply(torch.ones(1, requires_grad=True)).item() == 2

        def test_backward():
            twice().sum().backward()

        def test_forgets_the_result():
            x = torch.ones(1, requires_grad=True)
            Twice.apply(x)
            x.sum().backward()
    """
    project.write(OPS, "ops.py").write(tests, "test_ops.py")

    _, found = report("trace", "--", "-m", "pytest", "-q")

    assert [(fault["cause"], fault["line"]) for fault in found["faults"]] == [("result-unused", 12)]


def test_steps_does_not_hide_a_test_that_has_failed(project):
    tests = """
        from ops import Twice, twice

        def test_legacy_call():
            Twice()(twice())

        def test_backward():
            twice().sum().backward()
    """
    project.write(OPS, "ops.py").write(tests, "test_ops.py")

    code, found = report("trace", "--steps", "1", "--", "-m", "pytest", "-q")

    assert (code, [fault["code"] for fault in found["faults"]]) == (1, ["GF101"])


@pytest.mark.parametrize(
    ("size", "flags"),
    [(4, []), (4_000_000, []), pytest.param(4, ["--old-python", OLD_PYTHON], marks=needs_old_torch)],
    ids=["small", "large", "old"],
)
def test_a_sparse_gradient_in_the_wrong_place_is_found(project, size, flags):
    script = f"""
        import torch

        class Pick(torch.autograd.Function):
            forward = staticmethod(lambda ctx, x: x[:1] * 1)
            backward = staticmethod(lambda ctx, grad: torch.sparse_coo_tensor([[0]], grad.clone(), ({size},)))

        Pick.apply(torch.ones({size}, requires_grad=True)).sum().backward()
    """
    commit(project.write(script).root)
    project.write(script.replace("[[0]]", "[[1]]"))

    _, found = report("verify", "--base", "HEAD", *flags, "--", "main.py")

    assert (found["verdict"], found["difference"]["tensor"]) == ("broken", "gradient of input 1")


def test_a_pass_says_what_it_could_not_check(project, tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    (library / "installed.py").write_text(
        "import torch\nclass Same(torch.autograd.Function):\n    forward = staticmethod(lambda ctx, x: x * 1)\n"
    )
    project.write(OPS, "ops.py").write(f"""
        import sys, torch
        sys.path.append({str(library)!r})
        import installed, ops

        installed.Same.apply(ops.twice())
        (torch.ones(1, requires_grad=True) * float("nan")).backward()
    """)

    notes = "\n".join(report("verify", "--", "main.py")[1]["notes"])

    assert "Only the forward of `Twice` was compared" in notes
    assert "outside the project, so both runs used the same code for `Same`" in notes
    assert "step 1 is NaN or infinite in both runs" in notes


def test_a_script_that_clears_a_linked_folder_leaves_the_real_one(project):
    project.write("old", ".runs/first/log.txt").write("old", ".runs/lock").write(OPS, "ops.py").write("""
        import os, shutil, ops

        shutil.rmtree(".runs/first")
        assert os.listdir(".runs") == ["lock"]
        os.close(os.open(".runs/lock", os.O_WRONLY | os.O_TRUNC))
        ops.twice().sum().backward()
    """)
    before = snapshot(project.root)

    code, _ = report("verify", "--", "main.py")

    assert (code, snapshot(project.root)) == (0, before)


def test_ctrl_c_before_the_first_gradient_is_no_pass(project):
    commit(project.write(OPS, "ops.py").write("import ops\nops.twice().sum().backward()\n").root)
    project.write("import ops\nops.twice()\nraise KeyboardInterrupt\n")

    code, found = report("verify", "--base", "HEAD", "--", "main.py")

    assert (code, found["verdict"]) == (1, "nothing-compared")


@pytest.mark.parametrize(
    "flags", [[], pytest.param(["--python", OLD_PYTHON], marks=needs_old_torch)], ids=["new", "old"]
)
def test_a_cut_is_followed_through_variable(project, flags):
    project.write(OPS, "ops.py").write("""
        import torch
        from ops import Twice

        weight = torch.autograd.Variable(torch.ones(2), requires_grad=True)
        hidden = torch.autograd.Variable((weight * 2).data)
        (Twice.apply(hidden) + weight).sum().backward()
    """)

    _, found = report("trace", *flags, "--", "main.py")

    assert [(fault["code"], fault["line"]) for fault in found["faults"]] == [("GF106", 5)]


def test_a_function_whose_error_was_caught_is_not_called_ok(project):
    project.write(OPS, "ops.py").write("""
        import contextlib, ops

        with contextlib.suppress(RuntimeError):
            ops.Twice()(1)
    """)

    _, found = report("trace", "--", "main.py")

    assert [row["verdict"] for row in found["functions"]] == ["unchecked (every call raised an error)"]
