"""What `trace` reports, and what it leaves alone."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from runtime_support import OLD_PYTHON, cases, gather, needs_old_torch, report, source_line
from support import gradfix

pytestmark = [pytest.mark.torch, pytest.mark.usefixtures("quick_runs")]

FAULTS = Path(__file__).parent / "data" / "faults.py"

# The cases that run today and compute something wrong, and how each line at fault begins.
SILENTLY_WRONG = {
    "activation_cut_off_from_its_encoder": [("GF106", "(Binarize.apply(features.data)")],
    "backward_defined_on_a_module": [("GF107", "def backward(")],
    "backward_overwrites_a_saved_input": [("GF114", "weight *= 2")],
    "contiguous_is_not_a_copy": [("GF105", "grad.view(-1)[::2] = 0")],
    "data_hides_saved_integers": [("GF106", "field, self.penalty = Fill.apply(")],
    "edited_by_a_helper_in_another_module": [("GF105", "rescale(grad")],
    "edited_through_numpy": [("GF105", "values *= ")],
    "gradients_may_be_none": [("GF105", "grad_high *= 3")],
    "in_place_activation_in_a_residual_block": [("GF105", "dy.mul_(")],
    "input_overwritten_without_mark_dirty": [("GF112", "x.mul_(3)")],
    "masked_assignment_through_an_alias": [("GF105", "grad_input[x.abs() > 1] = 0")],
    "methods_on_views_and_data": [("GF105", "columns[0].zero_()"), ("GF105", "grad.data.clamp_(")],
    "out_and_inplace_keywords": [("GF105", "torch.mul(grad"), ("GF105", "return F.relu(")],
    "parameter_passed_through_apply_aliases": [("GF106", "return x * round_through(")],
    "parameters_passed_as_data": [("GF106", "return x * Sample.apply(")],
    "saved_input_is_then_overwritten": [("GF112", "x *= x")],
}


@pytest.mark.parametrize(
    "python", [sys.executable, pytest.param(OLD_PYTHON, marks=needs_old_torch)], ids=["new", "old"]
)
def test_each_fault_is_placed_on_its_line(project, python):
    shutil.copy(FAULTS, project.root)
    lines = enumerate(FAULTS.read_text().splitlines(), 1)
    marked = {(*mark.groups(), number) for number, line in lines if (mark := re.search(r"  # (\w+): ([\w-]+)$", line))}

    if python == OLD_PYTHON:
        marked = {mark for mark in marked if mark[0] != "Mask"}

    code, found = report("trace", "--python", python, "--", "faults.py")

    assert code == 1
    assert {(fault["function"], fault["cause"], fault["line"]) for fault in found["faults"]} == marked
    rows = {row["name"]: (row["forward_calls"], row["backward_calls"], row["verdict"]) for row in found["functions"]}
    assert rows["Sometimes"] == (50, 50, "edits its gradient")
    assert rows["Checkpointed"] == (2, 1, "ok")
    assert rows["Evaluated"] == (1, 0, "ok (ran only under no_grad)")
    assert rows["AfterTheLastPass"] == (1, 0, "unchecked (no backward pass followed)")


def test_silently_wrong_cases_are_flagged(project):
    gather(project.root, [case for case in cases("grad", "data", "inplace", "threads") if case.name in SILENTLY_WRONG])

    _, found = report("trace", "--", "run_all.py")

    for name, expected in SILENTLY_WRONG.items():
        faults = [fault for fault in found["faults"] if Path(fault["path"]).parts[0] == name]
        assert len(faults) == len(expected), name
        for fault, (code, start) in zip(faults, expected, strict=True):
            assert fault["code"] == code and source_line(project.root, fault).startswith(start), name


def test_clean_cases_and_deliberate_uses_of_data_pass(project):
    clean = cases("alias", "data", "grad", "idioms", "inplace", "modern", "saved", "threads", kind="clean")
    gather(project.root, clean + cases("data", kind="keep"))

    code, found = report("trace", "--", "run_all.py")

    assert (code, found["faults"]) == (0, [])
    assert len(found["functions"]) > 10


def test_a_detached_network_is_a_fault_only_if_it_is_meant_to_learn(project):
    project.write("""
        import torch
        from torch import nn

        class Gap(torch.autograd.Function):
            forward = staticmethod(lambda ctx, a, b: a - b)
            backward = staticmethod(lambda ctx, grad: (grad, -grad))

        student, teacher, forgotten = nn.Linear(2, 2), nn.Linear(2, 2), nn.Linear(2, 2)
        optimizer = torch.optim.SGD([*student.parameters(), *forgotten.parameters()], lr=0.1)
        x = torch.ones(2)
        Gap.apply(student(x), teacher(x).data).sum().backward()
        Gap.apply(student(x), forgotten(x).data).sum().backward()
    """)

    _, found = report("trace", "--", "main.py")

    assert [(fault["code"], fault["line"]) for fault in found["faults"]] == [("GF106", 12)]


def test_errors_under_pytest_name_their_rules(project):
    crashing = {
        "legacy_identity_inside_a_module": "GF101",
        "inputs_returned_in_a_tuple": "GF102",
        "caller_adds_to_a_returned_view": "GF102",
        "caller_edits_a_saved_output": "GF103",
        "shapes_and_nothing_else": "GF104",
        "augmented_assignment_after_sum": "GF105",
        "backward_has_no_ctx_and_no_decorator": "GF101",
    }
    gather(
        project.root, [case for case in cases("alias", "grad", "inplace", "saved", "threads") if case.name in crashing]
    )
    project.write(
        """
        import glob, runpy, pytest

        @pytest.mark.parametrize("script", glob.glob("*/main.py"))
        def test_script(script):
            runpy.run_path(script)
        """,
        "test_scripts.py",
    )

    code, found = report("trace", "--", "-m", "pytest", "-q", "--tb=no")

    assert code == 1
    assert {Path(fault["path"]).parts[0]: fault["code"] for fault in found["faults"]} == crashing


def test_text_report_has_the_graph_the_table_and_the_fault(project):
    project.write("""
        import torch

        class Twice(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x, unused):
                return x * 2

            @staticmethod
            def backward(ctx, grad):
                return grad * 2

        weight = torch.ones(3, requires_grad=True)
        hidden = weight.exp()
        (Twice.apply(hidden, 1) + hidden).sum().backward()
    """)

    result = gradfix("trace", "--graph", "--", "main.py")

    assert result.exit_code == 1
    assert result.stdout.splitlines()[2:7] == [
        "SumBackward0",
        "└─ AddBackward0",
        "   ├─ * Twice (main.py:14)",
        "   │  └─ ExpBackward0 #1",
        "   │     └─ weight [3]",
    ]
    assert "Twice           1         1  raised an error" in result.stdout
    assert "main.py:9: GF111 `Twice` does not return one gradient for each argument" in result.stdout


@needs_old_torch
def test_legacy_functions_are_traced_on_an_old_torch(project):
    project.write("""
        import torch

        class Scale(torch.autograd.Function):
            def forward(self, x):
                return x * 2

            def backward(self, grad):
                grad.mul_(2)
                return grad

        x = torch.ones(3, requires_grad=True)
        (Scale()(x) ** 2).sum().backward()
    """)

    _, found = report("trace", "--python", OLD_PYTHON, "--", "main.py")

    assert [(fault["code"], fault["line"]) for fault in found["faults"]] == [("GF105", 8)]
