"""The one entry to the solver."""

import ast

from gradfix.analysis.syntax import Module, Project, per_round
from gradfix.analysis.values.expressions import evaluate
from gradfix.analysis.values.model import Values
from gradfix.analysis.values.solver import Solver


def values_of(module: Module, node: ast.AST) -> Values:
    """Everything that an expression or parameter is seen to be. A source that is out of sight is UNKNOWN."""
    return _solver(module.project).solve(module, node)


@per_round()
def _solver(project: Project) -> Solver:
    return Solver(evaluate)
