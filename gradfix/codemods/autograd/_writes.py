"""The in-place writes of a file, each with the tensor that it writes to."""

import ast

from gradfix.analysis.syntax import Module, is_target, per_module
from gradfix.analysis.torch_ops import has_inplace_name, words

_KEEP_THE_NUMBERS = words("requires_grad_ detach_ share_memory_ resize_ resize_as_")


@per_module
def writes(module: Module) -> list[tuple[ast.AST, ast.expr]]:
    """Each `x += y`, `x[i] = y` and `x.add_(y)`, with its `x`."""
    found: list[tuple[ast.AST, ast.expr]] = [
        (update, update.target)
        for update in module.nodes(ast.AugAssign)
        if not isinstance(update.target, ast.Subscript)
    ]
    for entry in filter(is_target, module.nodes(ast.Subscript)):
        is_key = isinstance(entry.slice, ast.Constant) and isinstance(entry.slice.value, str)
        found += [] if is_key else [(module.statement_of(entry), entry.value)]
    names = set(filter(has_inplace_name, module.words)) - _KEEP_THE_NUMBERS
    methods = sorted(module.attributes(*names), key=module.span)
    return found + [(call, method.value) for method in methods if (call := module.call_of(method))]
