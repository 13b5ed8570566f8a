"""The rewritten linear algebra gives the numbers and gradients of PyTorch 1.0.1."""

import json

import pytest
from support import TESTS, assert_close

pytestmark = pytest.mark.torch
DATA = TESTS / "data" / "old_api"
RULES = ("--select", "GF230,GF231")


def test_every_form_gives_the_recorded_numbers(project):
    project.write((DATA / "linear_algebra.py").read_text()).fix(*RULES)
    assert project.codes(*RULES) == []
    assert_close(project.run(), json.loads((DATA / "linear_algebra.json").read_text()))


def test_named_results_of_the_later_functions(project):
    project.write("""
        import json
        from torch import lstsq, solve, symeig, tensor

        def solved(b, a):
            return solve(b, a)

        a, b = tensor([[2.0, 0.0], [0.0, 4.0]]), tensor([[2.0], [2.0]])
        result = solved(b, a)
        spectrum = symeig(a, eigenvectors=True)
        found = [result.solution, result.LU, b.solve(a).solution, lstsq(b, a).solution, spectrum.eigenvalues]
        print(json.dumps([each.tolist() for each in found]))
    """)
    x = [[1.0], [0.5]]
    assert_close(project.fix(*RULES).run(), [x, [[2.0, 0.0], [0.0, 4.0]], x, x, [2.0, 4.0]])
