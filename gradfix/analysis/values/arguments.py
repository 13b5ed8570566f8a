"""Reads the arguments of a library call: flags, sizes and element types."""

import ast
from typing import NamedTuple

from gradfix.analysis.graph import origins
from gradfix.analysis.names import External
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking, integer, is_none
from gradfix.analysis.values.model import ANYTHING, Dtype, Kind, Values, union
from gradfix.analysis.values.solver import Solver
from gradfix.analysis.values.tables import DTYPE_NAMES, TENSOR_TYPES

UNSETTLED = object()
_BOUNDS = ("start", "end", "stop", "step", "min", "max", None)


class Arguments(NamedTuple):
    """A call's arguments. Positions count after the first `skipped`, so `torch.sum(x, 1)` reads like `x.sum(1)`."""

    solver: Solver
    module: Module
    call: ast.Call
    skipped: int = 0

    @property
    def positional(self) -> list[ast.expr]:
        return self.call.args[self.skipped :]

    @property
    def are_hidden(self) -> bool:
        return has_unpacking(self.call)

    def after_first(self) -> "Arguments":
        return self._replace(skipped=self.skipped + 1)

    def node(self, position: int | None, name: str | None = None) -> ast.expr | None:
        found = argument(self.call, None if position is None else position + self.skipped, name)
        return None if is_none(found) else found

    def of(self, node: ast.expr | None) -> Values:
        return self.solver.of(self.module, node) if node else ANYTHING

    def values(self, position: int | None, name: str | None = None) -> Values:
        return self.of(self.node(position, name))

    def bounds(self) -> Values:
        """The numbers that `arange` or `clip` is given."""
        named = [given.value for given in self.call.keywords if given.arg in _BOUNDS]
        return union(map(self.of, (*self.positional, *named)))

    def constant(self, position: int | None, name: str, default: object) -> object:
        """The one constant that is passed, or `UNSETTLED`."""
        node = self.node(position, name)
        if node is None:
            return UNSETTLED if self.are_hidden else default
        sources = [source.node for source in origins(Site(self.module, node), True)]
        found = {source.value if isinstance(source, ast.Constant) else UNSETTLED for source in sources}
        return found.pop() if len(found) == 1 else UNSETTLED

    def dtype(self, default: Dtype | None, position: int | None = None) -> Dtype | None:
        node = self.node(position, "dtype")
        if node is None:
            return None if any(not given.arg for given in self.call.keywords) else default
        return self.named_dtype(node)

    def named_dtype(self, node: ast.expr) -> Dtype | None:
        """The element type that `torch.long`, `torch.LongTensor`, `np.int64` or a string of these names."""
        if isinstance(node, ast.Constant):
            return _dtype_called(str(node.value))
        names = [value.origin.name if isinstance(value.origin, External) else "" for value in self.of(node).each]
        found = set(map(_dtype_called, names))
        return found.pop() if len(found) == 1 else None

    def shape(self, sizes: list[ast.expr]) -> tuple[int | None, bool]:
        """The rank that these size arguments give, and whether every size is 1."""
        if len(sizes) == 1 and isinstance(sizes[0], ast.Tuple | ast.List):
            sizes = sizes[0].elts
        elif len(sizes) == 1 and not (only := self.of(sizes[0])).certainly(Kind.NUMBER):
            lengths = {len(value.parts) or None if value.kind is Kind.SHAPE else None for value in only.each}
            return lengths.pop() if len(lengths) == 1 else None, False
        if any(isinstance(part, ast.Starred) for part in sizes):
            return None, False
        return len(sizes), bool(sizes) and all(integer(part) == 1 for part in sizes)


def number(node: ast.AST | None) -> float | None:
    """The value of a numeric literal, which may be negative."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        size = number(node.operand)
        return None if size is None else -size
    value = node.value if isinstance(node, ast.Constant) else None
    return value if isinstance(value, int | float) else None


def _dtype_called(name: str) -> Dtype | None:
    if name in ("builtins.float", "numpy.float", "float"):
        return Dtype.DOUBLE
    last = name.rpartition(".")[2]
    return DTYPE_NAMES.get(last) or TENSOR_TYPES.get(last)
