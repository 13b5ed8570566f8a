"""The calls of `Variable`."""

import ast
from typing import NamedTuple

from gradfix.analysis.gradients import GradMode, switched_mode
from gradfix.analysis.names import external_calls
from gradfix.analysis.syntax import Module, argument, has_unpacking, per_round

VARIABLE = "torch.autograd.Variable"


class Wrapper(NamedTuple):
    """`Variable(data, requires_grad, volatile)`. An argument that is not given is None."""

    call: ast.Call
    data: ast.expr | None
    requires_grad: ast.expr | None
    volatile: ast.expr | None

    @property
    def is_plain(self) -> bool:
        """Whether the call visibly passes nothing but `data` and `requires_grad`."""
        given = sum(part is not None for part in (self.data, self.requires_grad))
        return not has_unpacking(self.call) and len(self.call.args) + len(self.call.keywords) == given


@per_round(on_cycle={})
def wrappers(module: Module) -> dict[ast.AST, Wrapper]:
    """Each call of `Variable` in the file."""
    if "Variable" not in module.text:
        return {}
    calls, parameters = external_calls(module, {VARIABLE}), list(enumerate(("data", "requires_grad", "volatile")))
    return {call: Wrapper(call, *(argument(call, *parameter) for parameter in parameters)) for call, _ in calls}


def truth(node: ast.expr | None) -> bool | None:
    """What a constant flag says; a missing one is false. None if it is computed."""
    if node is None:
        return False
    return bool(node.value) if isinstance(node, ast.Constant) else None


def is_under_no_grad(module: Module, node: ast.AST) -> bool:
    return switched_mode(module, node) is GradMode.OFF
