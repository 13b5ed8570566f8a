"""When a fix may be called safe. Code that shows no age may run today, and then its results must stay."""

import ast
from collections.abc import Iterable, Sequence

from gradfix.analysis.age.compatibility import conditions_of
from gradfix.analysis.age.newer_calls import needs_newer
from gradfix.analysis.age.pins import MAINTAINED, Release
from gradfix.analysis.age.pytorch import age_of, is_old, is_stated_before, is_younger_than, may_be_older_than
from gradfix.analysis.graph import Mark, calls_around, follow, instance_uses
from gradfix.analysis.names import class_of_method, subclasses
from gradfix.analysis.syntax import Module, Site, called_name, caught_names, is_name, walk
from gradfix.analysis.values import elements_are_proved, rank_is_proved
from gradfix.model import Edit, Fix

_EXPECTING = ("raises", "assertRaises", "assertRaisesRegex", "suppress")
_ANY_ERROR = {"Exception", "BaseException"}
_FAILURES = {"RuntimeError", "AttributeError", "NotImplementedError", "TypeError", "IndexError", "ValueError"}


def failure_fix(
    place: Site, edits: Iterable[Edit], elements: Iterable[ast.AST] = (), ranks: Iterable[ast.AST] = ()
) -> Fix:
    """The fix for a place that raises, given the element types of `elements` and the ranks of `ranks`."""
    module = place.module
    is_safe = is_stated_before(module, MAINTAINED) or all(elements_are_proved(module, node) for node in elements)
    if is_safe and not is_old(module):
        is_safe = all(rank_is_proved(module, node) for node in ranks) and not _is_expected(place)
    return Fix.safe(edits) if is_safe else Fix.unsafe(edits)


def silent_fix(module: Module, change: Release, edits: Iterable[Edit]) -> Fix:
    """The fix for a place that runs today, but hardly as its author meant. That takes clear signs of age.

    A pin that is out of date is no such sign, in a file that calls what came with the change or after it.
    """
    age, before = age_of(module), (change[0], change[1] - 1)
    is_ported = age and age.is_exact and not age.is_stated and needs_newer(module.project, module.path, before)
    is_shown = is_old(module, clearly=True) and not is_ported and not is_younger_than(module, MAINTAINED)
    return Fix.safe(edits) if is_shown and may_be_older_than(module, change) else Fix.unsafe(edits)


def _is_expected(failure: Site) -> bool:
    """Whether the error is caught there, or by a caller that names it. A caller's handler for any error only logs."""

    def callers(place: Site) -> Sequence[Site | Mark]:
        return [Mark.END] if is_caught(*place, any_error=place == failure) else calls_around(place)

    return bool(follow([failure], callers, until=lambda trail: trail.ends).ends)


def is_caught(module: Module, node: ast.AST, errors: set[str] = _FAILURES, any_error: bool = True) -> bool:
    """Whether the program goes on if the node raises. A handler for every error counts, if `any_error` says so."""
    errors = errors | _ANY_ERROR if any_error else errors
    for parent in module.ancestors(node):
        if isinstance(parent, ast.With):
            if any(called_name(item.context_expr) in _EXPECTING for item in parent.items):
                return True
        elif isinstance(parent, ast.Try) and any(module.contains(statement, node) for statement in parent.body):
            handlers = [handler for handler in parent.handlers if caught_names(handler) & errors]
            if not all(any(isinstance(part, ast.Raise) for part in walk(handler)) for handler in handlers):
                return True
        elif isinstance(parent, ast.FunctionDef):
            break
    return False


def decides(source: Site, faulty: Sequence[Site], uses: Sequence[Site]) -> bool:
    """Whether the `faulty` uses of a value justify a change of its source, which all of its `uses` would see."""
    is_plain = len(faulty) == len(uses) or is_old(source.module, clearly=True)
    return is_plain or any(surely_reaches(source, use) for use in faulty)


def is_uncalled(module: Module, node: ast.AST) -> bool:
    function = module.function_of(node)
    if function and function.name == "__len__" and (cls := class_of_method(module, function)):
        is_plain = all(is_name(base, "object") for base in getattr(cls.node, "bases", ())) and not subclasses(cls)
        uses = instance_uses(cls)
        return is_plain and bool(uses) and not any(home.call_taking(use) for home, use in uses)
    if not function or function.name == "forward" or function.name.startswith("__") or function.decorator_list:
        return False
    return not module.mentions(function.name) and not module.project.has_name(function.name)


def surely_reaches(source: Site, use: Site) -> bool:
    """Whether no test, handler or uncalled function stands before the use that does not stand before the source too."""
    if is_uncalled(*use) and not is_uncalled(*source):
        return False
    passed = set(conditions_of(*source))
    tests = [test for test, holds in conditions_of(*use) if (test, holds) not in passed]
    return all(is_name(getattr(test, "left", None), "__name__") for test in tests) and not is_caught(*use)
