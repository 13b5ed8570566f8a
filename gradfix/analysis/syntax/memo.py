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
_MISSING = object()


def per_module(function: _Function) -> _Function:
    """Cache a fact that depends on one module's text alone. The module is the first argument."""

    @functools.wraps(function)
    def cached(module: Module, *args: Any) -> Any:
        answers = module.memo[function]
        result = answers.get(args, _MISSING)
        if result is _MISSING:
            result = answers[args] = function(module, *args)
        return result

    return cast(_Function, cached)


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
            project.consulted = args[0].bit if hasattr(args[0], "bit") else args[0].module.bit
            project.cycle_start = position
            try:
                entry = function(*args), project.consulted
            finally:
                project.depth -= 1
                cycle_start = project.cycle_start
                project.consulted |= outer
                project.cycle_start = min(outer_start, cycle_start)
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
