"""One view of `x.name(...)` and `torch.name(x, ...)`."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from gradfix.analysis.names import External, meaning, qualified_name
from gradfix.analysis.syntax import Module, argument

_NAMESPACES = frozenset({"torch", "torch.nn.functional", "torch.autograd"})


class Operation(NamedTuple):
    """A method call on anything, or a call of one of PyTorch's functions. Positions count after the operand."""

    call: ast.Call
    name: str
    operand: ast.expr
    is_function: bool

    def argument(self, position: int | None, name: str | None = None) -> ast.expr | None:
        return argument(self.call, None if position is None else position + self.is_function, name)


def as_operation(module: Module, node: ast.AST) -> Operation | None:
    if not isinstance(node, ast.Call):
        return None
    symbol = meaning(module, node.func)
    if isinstance(symbol, External):
        namespace, _, name = symbol.name.rpartition(".")
        operand = argument(node, 0, "input")
        return Operation(node, name, operand, True) if operand and namespace in _NAMESPACES else None
    if symbol is None and isinstance(node.func, ast.Attribute):
        return Operation(node, node.func.attr, node.func.value, False)
    return None


def operations(module: Module, *names: str) -> Iterator[Operation]:
    return (found for call in module.calls(*names) if (found := as_operation(module, call)))


def operation_on(module: Module, node: ast.AST) -> Operation | None:
    """The operation whose operand `node` is."""
    parent = module.parent(node)
    found = as_operation(module, module.parent(parent) if isinstance(parent, ast.Attribute | ast.keyword) else parent)
    return found if found and found.operand is node else None


def operation_taking(module: Module, node: ast.AST) -> Operation | None:
    """The operation among whose arguments `node` is."""
    parent = module.parent(node)
    return as_operation(module, module.parent(parent) if isinstance(parent, ast.keyword) else parent)


def library_name(module: Module, call: ast.Call) -> str | None:
    """The full name of the function called, if it is one of PyTorch, NumPy or Python."""
    name = qualified_name(module, call.func)
    return name if name and name.partition(".")[0] in ("torch", "numpy", "builtins", "math") else None
