"""The parameters, the context and the results of custom Functions, asked directly."""

import pytest
from support import module_of

from gradfix.analysis.functions import LIST, context_calls, result_lengths
from gradfix.analysis.names import autograd_functions


def function_with(methods):
    return autograd_functions(module_of(f"import torch\nclass F(torch.autograd.Function):\n{methods}"))[0]


@pytest.mark.parametrize(
    ("body", "has_context"),
    [
        ("return first.exp() * x", False),
        ("return torch.exp(first) * x", False),
        ("y = first\n  return y * x", False),
        ("return (first > 0) * x", False),
        ("first.scale = 2\n  return x", True),
        ("return x if first is None else -x", True),
    ],
)
def test_whether_the_first_parameter_is_a_context(body, has_context):
    function = function_with(f" @staticmethod\n def forward(first, x):\n  {body}")
    assert bool(function.forward.context) == has_context


def test_the_context_is_followed_into_methods_and_helpers():
    function = function_with(
        " def forward(self, x):\n  self.keep(x)\n"
        " def keep(self, x):\n  save(self, x)\n"
        " def unused(self, x):\n  self.save_for_backward(x)\n"
        "def save(ctx, x):\n ctx.save_for_backward(x)"
    )
    assert [call.lineno for _, call in context_calls(function, "save_for_backward")] == [10]


@pytest.mark.parametrize(("result", "length"), [("(x,) + (None,) * 2", 3), ("[x] + [None]", LIST)])
def test_the_length_of_a_result(result, length):
    function = function_with(f" def forward(ctx, x):\n  return {result}")
    assert result_lengths(function.forward.results[0]) == {length}
