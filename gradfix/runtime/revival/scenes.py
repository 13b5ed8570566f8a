"""The statement in which a run died, with the values that were seen in it."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gradfix.analysis.syntax import Module
from gradfix.analysis.values import expression_at
from gradfix.model import Expression, Failure, Seen
from gradfix.runtime.observations import Record
from gradfix.runtime.revival.proposals import Proposal, own_expressions, position_of, seen_from

_SHOWN_VALUES = 6


@dataclass(frozen=True)
class Scene:
    """`culprit` is the expression that raised, or the statement if that is not known."""

    module: Module
    statement: ast.AST
    culprit: ast.AST
    message: str
    values: Mapping[str, Seen]

    @classmethod
    def read(
        cls, record: Record, path: Path, message: str, proposal: Proposal, last: Mapping[Expression, Seen]
    ) -> "Scene | None":
        """`last` has the last value of each watched expression, which stands in where the probe could not evaluate."""
        site = proposal.statement_at(path, record["statement"])
        if site is None:
            return None
        module, statement = site
        nodes, found = own_expressions(statement), {tuple(span): seen_from(value) for span, value in record["values"]}
        values = {
            module.source(node): seen
            for node in nodes
            if (seen := found.get(position_of(node)) or last.get(expression_at(module, node)))
        }
        return cls(module, statement, _culprit(statement, nodes, record["culprit"]), message, values)

    @property
    def failure(self) -> Failure:
        return Failure(expression_at(self.module, self.culprit), self.message, self.values)

    @property
    def expressions(self) -> set[Expression]:
        return {expression_at(self.module, node) for node in own_expressions(self.statement)}

    @property
    def lines_on_disk(self) -> set[int]:
        return {expression_at(self.module, self.statement).line, *(expression.line for expression in self.expressions)}

    def described_values(self) -> str:
        nodes = own_expressions(self.culprit) or own_expressions(self.statement)
        named = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call))
        seen = {self.module.brief(node): self.values.get(self.module.source(node)) for node in named}
        telling = [(text, value) for text, value in seen.items() if value and not _is_plain_code(value)]
        return "; ".join(f"`{text}` is {_described(value)}" for text, value in telling[:_SHOWN_VALUES])


def _culprit(statement: ast.AST, nodes: list[ast.expr], position: list[int] | None) -> ast.AST:
    # The position of a method's call may start at its name, on a later line than the expression.
    exact = [node for node in nodes if position and position_of(node) == tuple(position)]
    ending = [node for node in nodes if position and position_of(node)[2:] == tuple(position[2:])]
    if position and position_of(statement) != tuple(position):
        exact += [node for node in ending if isinstance(node, ast.Call | ast.Attribute) and node.lineno < position[0]][
            -1:
        ]
    return exact[0] if exact else getattr(statement, "iter", None) or getattr(statement, "test", statement)


def _is_plain_code(seen: Seen) -> bool:
    return seen.kind == "other" and any(
        word in seen.type.lower() for word in ("module", "function", "method", "type", "meta")
    )


def _described(seen: Seen) -> str:
    if seen.kind in ("tensor", "array"):
        return f"{seen.dtype} {seen.kind} of shape {list(seen.shape)}" + " that needs a gradient" * seen.grad
    if seen.kind == "none":
        return "None"
    return seen.type + (f" of {_described(seen.parts[0])}" if seen.parts and seen.kind != "shape" else "")
