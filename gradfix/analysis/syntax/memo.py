"""Caches that live and die with the module or project they describe."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from gradfix.analysis.limits import DEEPEST_QUESTION
from gradfix.analysis.syntax.module import Module
from gradfix.analysis.syntax.project import CUT_SHORT, Project

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")


def per_module(function: _Function) -> _Function:
    """Cache a fact that depends on one module's text alone. The module is the first argument."""

    def cached(module: Module, *args: Any) -> Any:
        if args not in (answers := module.memo[function]):
            answers[args] = function(module, *args)
        return answers[args]

    # These are the most frequent calls of all, and take half the time without `*`.
    def cached_by_one(module: Module, key: object) -> Any:
        if key not in (answers := module.memo[function]):
            answers[key] = function(module, key)
        return answers[key]

    return cast(_Function, functools.wraps(function)(cached_by_one if function.__code__.co_argcount == 2 else cached))


def per_round(on_cycle: object = None) -> Callable[[_Function], _Function]:
    """Cache a fact that depends on other files, until one changes.

    The first argument is a Project or a Module, or has a `project` and a `module`. A question that is asked again
    while it is being answered gets `on_cycle`. What is concluded from that is incomplete, so it is kept only until the
    question that began the cycle has its answer.
    """

    def decorate(function: _Function) -> _Function:
        def answer(project: Project, args: tuple[Any, ...]) -> tuple[Any, int]:
            """The result, and what was consulted for it."""
            unsettled, key = project.unsettled, (function, args)
            if key in unsettled:
                result, consulted, cycle_start = unsettled[key]
                project.cycle_start = min(project.cycle_start, cycle_start)
                return result, consulted
            if project.depth > DEEPEST_QUESTION:
                project.cycle_start = 0
                return on_cycle, CUT_SHORT
            project.depth += 1
            position, outer, outer_start = len(unsettled), project.consulted, project.cycle_start
            unsettled[key] = (on_cycle, 0, position)
            project.consulted = getattr(args[0], "module", args[0]).bit if args[0] is not project else 0
            project.cycle_start = position
            try:
                entry = function(*args), project.consulted
            finally:
                project.depth -= 1
                cycle_start = project.cycle_start
                project.consulted |= outer
                project.cycle_start = outer_start if outer_start < cycle_start else cycle_start
                while cycle_start == position and len(unsettled) > position:
                    unsettled.popitem()
            if cycle_start == position:
                project.memo[function][args] = entry
            else:
                unsettled[key] = (*entry, cycle_start)
            return entry

        @functools.wraps(function)
        def cached(*args: Any) -> Any:
            project = args[0].project
            entry = project.memo[function].get(args) or answer(project, args)
            project.consulted |= entry[1]
            return entry[0]

        return cast(_Function, cached)

    return decorate


def answer_so_far(question: Callable[..., _Result], *args: Any) -> _Result | None:
    """What a `per_round` function gives for these arguments, if that is known without working it out."""
    return question(*args) if args in args[0].project.memo[cast(Any, question).__wrapped__] else None


def per_run(function: Callable[[Project], _Result]) -> Callable[[Project], _Result]:
    """Cache a fact about the project as it was before any fix, such as its age. The result must hold no nodes."""

    @functools.wraps(function)
    def cached(project: Project) -> _Result:
        if function not in project.lasting:
            consulted = project.consulted
            original = project.as_found()
            project.lasting[function] = function(original)
            if original is not project:
                original.forget()
            project.consulted = consulted
        return cast(_Result, project.lasting[function])

    return cached
