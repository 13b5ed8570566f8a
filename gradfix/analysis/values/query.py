"""The one entry through which everything asks for an expression's kind, element type and rank."""

import ast

from gradfix.analysis.syntax import Module, Project, Site, per_round
from gradfix.analysis.values.expressions import evaluate
from gradfix.analysis.values.model import Kind, Values
from gradfix.analysis.values.observed import ask, evaluate_with_observations
from gradfix.analysis.values.solver import Solver, Witness


def values_of(module: Module, node: ast.AST) -> Values:
    """Everything that an expression or parameter is seen to be. A source that is out of sight is UNKNOWN."""
    ask(module, node)
    return _solver(module.project).solve(module, node)


def operand_values(module: Module, node: ast.AST) -> Values:
    """What an operand can be in code that runs."""
    return values_of(module, node).without(Kind.NONE)


def witness_of(site: Site) -> Witness:
    """What the answer of `values_of` was made from."""
    return Witness(_solver(site.project), site)


@per_round()
def _solver(project: Project) -> Solver:
    return Solver(evaluate if project.settings.guidance.observed is None else evaluate_with_observations, project)
