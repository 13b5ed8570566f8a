"""Finds the errors of earlier runs in a module, with the values that were seen there."""

import ast
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gradfix.analysis.syntax import Module
from gradfix.analysis.values import expression_at
from gradfix.codemods.rule import Diagnostic
from gradfix.codemods.runs.errors import Known
from gradfix.model import Edit, Failure, Fix, Seen

_NOT_SEEN = Seen("unknown")


class Crash(NamedTuple):
    """`node` is the expression or the simple statement that raised."""

    module: Module
    node: ast.AST
    failure: Failure

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.failure.message))

    def seen(self, node: ast.AST) -> Seen:
        return self.failure.values.get(self.module.source(node), _NOT_SEEN)

    def elements(self, node: ast.AST) -> int | None:
        """The number of elements of a tensor or an array."""
        seen = self.seen(node)
        return math.prod(seen.shape) if seen.kind in ("tensor", "array") else None

    @property
    def operands(self) -> list[ast.expr]:
        """What the failing operation was given, from left to right, with a method's receiver first."""
        match self.node:
            case ast.Call(function, arguments, keywords):
                is_method = isinstance(function, ast.Attribute) and self.seen(function.value).type != "module"
                receiver = [vars(function)["value"]] if is_method else []
                return [*receiver, *arguments, *(keyword.value for keyword in keywords)]
            case ast.Subscript(value, index):
                return [value, index]
        return [child for child in ast.iter_child_nodes(self.node) if isinstance(child, ast.expr)]

    @property
    def sees_all(self) -> bool:
        """Whether the run told what each operand is. If not, another run may."""
        return all(self.seen(leaf) is not _NOT_SEEN for operand in self.operands for leaf in leaves(operand))

    def repaired(self, message: str, edits: Iterable[Edit]) -> Iterator[Diagnostic]:
        """Nothing without edits: `revive` then reports the error itself."""
        if made := list(edits):
            yield Diagnostic(self.node, message, Fix.safe(made))


def crashes(module: Module, error: Known) -> Iterator[Crash]:
    """Each is found while the code that raised reads as it did. The engine repairs it once."""
    for failure in module.project.settings.guidance.failures:
        if failure.culprit.path == module.path and error.fits(failure.message):
            code = [node for node in module.parents if isinstance(node, ast.expr | ast.stmt)]
            alike = [node for node in code if module.source(node) == failure.culprit.text]
            found = [node for node in alike if expression_at(module, node) == failure.culprit]
            yield from (Crash(module, node, failure) for node in found if not isinstance(node, ast.Expr))


def has_died_of(module: Module, error: Known) -> bool:
    """Whether a run did, in any file. It is for an error whose cause lies elsewhere."""
    return any(error.fits(failure.message) for failure in module.project.settings.guidance.failures)


def leaves(node: ast.AST) -> Iterator[ast.expr]:
    """The expression itself, or the items of a tuple, list or slice that is written out."""
    if isinstance(node, ast.Tuple | ast.List | ast.Slice):
        for child in ast.iter_child_nodes(node):
            yield from leaves(child)
    elif isinstance(node, ast.expr) and not isinstance(node, ast.Starred):
        yield node
