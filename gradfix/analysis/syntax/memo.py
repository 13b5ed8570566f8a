"""Caches that live and die with the module or project they describe."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from gradfix.analysis.syntax.module import Module
    from gradfix.analysis.syntax.project import Project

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

    The first argument is a Project or a Module, or has both a `project` and a `module`.
    A question that is asked again while it is being answered gets `on_cycle`.
    """

    def decorate(function: _Function) -> _Function:
        def answer(project: Project, args: tuple[Any, ...]) -> tuple[Any, int]:
            """The result, and what was consulted for it."""
            answers, outer = project.memo[function], project.consulted
            owner = args[0] if hasattr(args[0], "bit") else args[0].module
            answers[args], project.consulted = (on_cycle, 0), owner.bit
            try:
                answers[args] = (function(*args), project.consulted)
            except BaseException:
                del answers[args]
                raise
            finally:
                project.consulted |= outer
            return answers[args]

        @functools.wraps(function)
        def cached(*args: Any) -> Any:
            project = args[0].project
            entry = project.memo[function].get(args)
            if entry is None:
                entry = answer(project, args)
            project.consulted |= entry[1]
            return entry[0]

        return cast(_Function, cached)

    return decorate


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
