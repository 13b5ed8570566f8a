"""The calls of `Variable`, and the blocks that set the gradient mode."""

import ast
from typing import NamedTuple

from gradfix.analysis.names import external_calls
from gradfix.analysis.syntax import FunctionNode, Module, argument, has_unpacking, last_name, per_round

VARIABLE = "torch.autograd.Variable"
_GRAD_MODES = ("no_grad", "inference_mode", "set_grad_enabled", "enable_grad")


class Wrapper(NamedTuple):
    """`Variable(data, requires_grad, volatile)`. An argument that is not given is None."""

    call: ast.Call
    data: ast.expr | None
    requires_grad: ast.expr | None
    volatile: ast.expr | None

    @property
    def is_plain(self) -> bool:
        """Whether the call visibly passes nothing but `data` and `requires_grad`."""
        given = sum(each is not None for each in (self.data, self.requires_grad))
        return not has_unpacking(self.call) and len(self.call.args) + len(self.call.keywords) == given


@per_round(on_cycle={})
def wrappers(module: Module) -> dict[ast.AST, Wrapper]:
    """Each call of `Variable` in the file."""
    if "Variable" not in module.text:
        return {}
    return {
        call: Wrapper(
            call, argument(call, 0, "data"), argument(call, 1, "requires_grad"), argument(call, 2, "volatile")
        )
        for call, _ in external_calls(module, {VARIABLE})
    }


def truth(node: ast.expr | None) -> bool | None:
    """What a constant flag says; a missing one is false. None if it is computed."""
    if node is None:
        return False
    return bool(node.value) if isinstance(node, ast.Constant) else None


def grad_mode(module: Module, node: ast.AST) -> str | None:
    """The name of the nearest `no_grad` or the like, as a block or decorator, that governs the node."""
    for above in module.ancestors(node):
        is_function = isinstance(above, FunctionNode)
        if isinstance(above, ast.With | FunctionNode):
            subjects = (
                [each.context_expr for each in above.items] if isinstance(above, ast.With) else above.decorator_list
            )
            for each in subjects:
                if isinstance(each, ast.Call) and last_name(each.func) in _GRAD_MODES:
                    return last_name(each.func)
        if is_function:
            break
    return None


def is_under_no_grad(module: Module, node: ast.AST) -> bool:
    return grad_mode(module, node) in ("no_grad", "inference_mode")
