"""The repaired golden programs run on PyTorch and give the gradients that their formulas call for."""

import shutil

import pytest
from support import TESTS, assert_close

pytestmark = pytest.mark.torch

# The programs differentiate at x = [1, 2], with w = [3, -1].
RESULTS = {
    "scalar-in-save-for-backward/ways_to_read": [
        [2.0, 2.0], [4.5, -1.5], [12.0, 24.0], [20.0, 20.0], [5.0, 5.0], [15.0, -5.0], [12.0, -4.0], [3.0, -1.0],
        [4.0, 4.0],
    ],
    "scalar-in-save-for-backward/positions_known_at_run_time": [[2.0, 2.0], [3.0, 12.0], [4.0, 4.0], [0.5, 0.5]],
    "scalar-in-save-for-backward/helpers_subclasses_and_setup_context": [
        [3.0, 12.0], [1.0, 2.0], [2.0, 4.0], [6.0, 12.0], [18.0, -6.0], [7.0, 7.0],
    ],
    "data-in-apply/lost_gradients": [1] * 10,
    "backward-outside-class/dedented_and_nested": [[2.0, 2.0], [3.0, 3.0], [4.0, 4.0], [5.0, 5.0]],
    "backward-parameters/settled": [[2.0, 2.0], [3.0, 3.0], [4.0, 4.0]],
    "gradient-count/numbers_get_none": [[float(each)] * 2 for each in (2, 2, 3, 4, 5, 6, 7, 8)],
    "conv2d-forward-override/overrides_and_calls": [2.5, 4.5, 5.5],
    "conv2d-forward-override/overridden_again": [3.0, 16.0],
}  # fmt: skip


def load(project, case):
    shutil.copytree(TESTS / "golden" / case / "before", project.root, dirs_exist_ok=True)
    return project


@pytest.mark.parametrize("case", RESULTS)
def test_repaired_program_gives_the_right_numbers(project, case):
    assert_close(load(project, case).fix().run(), RESULTS[case])


@pytest.mark.parametrize(
    "case", ["scalar-in-save-for-backward/numbers_become_tensors_first", "gradient-count/counts_that_fit"]
)
def test_program_with_no_finding_runs(project, case):
    assert load(project, case).run()


@pytest.mark.parametrize("flags", [(), ("--keep-callable",)])
def test_legacy_class_gets_its_dedented_backward_before_it_is_converted(project, flags):
    project.write("""
        import torch
        from torch.autograd import Function

        class Flip(Function):
            def __init__(self, strength):
                self.strength = strength

            def forward(self, x):
                return x * 1

        def backward(self, grad):
            return -grad * self.strength

        x = torch.ones(2, requires_grad=True)
        (Flip(3)(x) + x).sum().backward()
        print(x.grad.tolist())
    """)
    assert project.fix(*flags).run() == [-2.0, -2.0]


def test_callable_form_loses_its_saved_number_and_gains_a_none(project):
    project.write("""
        import torch
        from torch.autograd import Function

        class Power(Function):
            def __init__(self):
                self.calls = 0

            def forward(self, x, n):
                self.calls += 1
                self.save_for_backward(x, n)
                return x ** n

            def backward(self, grad):
                x, n = self.saved_tensors
                return grad * n * x ** (n - 1)

        x = torch.tensor([1.0, 2.0], requires_grad=True)
        power = Power()
        power(x, 3).sum().backward()
        print([x.grad.tolist(), power.calls])
    """)
    assert project.fix().run() == [[3.0, 12.0], 1]


def test_data_stays_while_it_hides_a_saved_number(project):
    project.write("""
        import torch

        class Scale(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x, k):
                ctx.save_for_backward(x, k)
                return x * k

            @staticmethod
            def backward(ctx, grad):
                x, k = ctx.saved_tensors
                return grad * k, None

        x, head = torch.ones(1, requires_grad=True), torch.ones(1, requires_grad=True)
        (Scale.apply(x.data, 3) * head).backward()
        print([] if x.grad is None else x.grad.tolist())
    """)
    assert project.fix("--ignore", "GF104").run() == []
    assert project.codes("--ignore", "GF104") == ["GF106"]
    assert project.fix().run() == [3.0]
