"""Whether a Function runs again while the graph of an earlier call is still waiting for its backward pass."""

import ast
from itertools import combinations

from gradfix.analysis.functions import calls_leading_to
from gradfix.analysis.gradients import runs_untracked
from gradfix.analysis.memory import Alias, aliases, is_kept
from gradfix.analysis.names import AutogradFunction
from gradfix.analysis.syntax import Comprehension, Loop, Module, Site, body_of, is_target, may_follow


def runs_twice_in_a_graph(function: AutogradFunction) -> bool:
    calls = [site for site in calls_leading_to(function, with_constructions=True) if not runs_untracked(*site)]
    is_listed = any(isinstance(above, Comprehension) for module, call in calls for above in module.ancestors(call))
    return (
        is_listed
        or any(outlives_its_turn(*site) for site in calls)
        or any(_share_a_graph(*pair) for pair in combinations(calls, 2))
    )


def _share_a_graph(one: Site, other: Site) -> bool:
    module, body = one.module, body_of(*one)
    if body is not body_of(*other):
        return False
    first, second = sorted((one.node, other.node), key=lambda each: module.span(each).end)
    ends = range(module.span(first).end, module.span(second).end)
    has_pass_between = any(module.span(call).end in ends for call in module.calls("backward", "grad"))
    return may_follow(module, first, second, first) and not has_pass_between


def outlives_its_turn(module: Module, call: ast.AST) -> bool:
    """Whether the call is in a loop that builds up one graph: its result is carried on, and no pass is run inside."""
    loop = next((above for above in module.ancestors(call) if isinstance(above, Loop)), None)
    if not loop or any(module.contains(loop, other) for other in module.calls("backward", "grad", "step", "item")):
        return False
    statement = module.statement_of(call)
    carried = [target.id for target in getattr(statement, "targets", ()) if isinstance(target, ast.Name)]
    is_fed_back = any(
        module.contains(statement, mention) and not is_target(mention) for mention in module.names(*carried)
    )
    return is_fed_back or any(
        is_kept(alias) or isinstance(module.statement_of(alias.node), ast.AugAssign)
        for alias in aliases(Alias(module, call))
    )
