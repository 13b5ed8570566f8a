"""Caches that live and die with the module or project they describe."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from gradfix.analysis.module import Module
    from gradfix.analysis.project import Project

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")
_MISSING = object()


def per_module(function: _Function) -> _Function:
    """Cache a fact that depends on one module's text alone. The module is the first argument."""

    @functools.wraps(function)
    def cached(module: Module, *args: Any) -> Any:
        key = (function, *args)
        result = module.memo.get(key, _MISSING)
        if result is _MISSING:
            result = module.memo[key] = function(module, *args)
        return result

    return cast(_Function, cached)


def per_round(on_cycle: object = None) -> Callable[[_Function], _Function]:
    """Cache a fact that depends on other files, until one changes. The first argument has a `project`.

    A question that is asked again while it is being answered gets `on_cycle`.
    """

    def decorate(function: _Function) -> _Function:
        @functools.wraps(function)
        def cached(*args: Any) -> Any:
            memo, key = args[0].project.memo, (function, *args)
            result = memo.get(key, _MISSING)
            if result is _MISSING:
                memo[key] = on_cycle
                try:
                    result = memo[key] = function(*args)
                except BaseException:
                    del memo[key]
                    raise
            return result

        return cast(_Function, cached)

    return decorate


def per_run(function: Callable[[Project], _Result]) -> Callable[[Project], _Result]:
    """Cache a fact about the project as it was before any fix, such as its age. The result must hold no nodes."""

    @functools.wraps(function)
    def cached(project: Project) -> _Result:
        if function not in project.lasting:
            project.lasting[function] = function(project.as_found())
        return cast(_Result, project.lasting[function])

    return cached
