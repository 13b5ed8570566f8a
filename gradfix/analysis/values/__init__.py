"""What kind of value an expression is: a tensor, an array or a number, with its element type and rank."""

import ast

from gradfix.analysis.memo import per_round
from gradfix.analysis.module import Module
from gradfix.analysis.project import Project
from gradfix.analysis.values.expressions import evaluate
from gradfix.analysis.values.model import Dtype, Kind, Value, Values
from gradfix.analysis.values.solver import Solver

__all__ = ["Dtype", "Kind", "Value", "Values", "values_of"]


def values_of(module: Module, node: ast.AST) -> Values:
    """Everything that an expression or parameter is seen to be. A source that is out of sight is UNKNOWN."""
    return _solver(module.project).solve(module, node)


@per_round()
def _solver(project: Project) -> Solver:
    return Solver(evaluate)
