"""Recognises PyTorch's errors about Functions, and names the rule that repairs each."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from gradfix.runtime.faults import Fault
from gradfix.runtime.observations import Error, Function, Line, Observations


class _Known(NamedTuple):
    """An error message, and the phase in which it must be raised for the meaning to hold."""

    pattern: str
    phase: str | None
    rule: str | None
    meaning: str


_CONTEXT_NAMES = {"ctx", "context", "self"}
_ARITY = r"\(\) (takes|missing|got multiple)"
_KNOWN = (
    _Known(r"Legacy autograd function|no attribute '_backward_cls'", None, "GF101", "is called as a legacy Function"),
    _Known(r"Backward' object has no attribute", None, "GF101", "reads from `ctx` what only an instance has"),
    _Known(r"forward" + _ARITY, "forward", "GF101", "has a forward that does not fit `ctx` and the arguments"),
    _Known(r"forward" + _ARITY, "direct", "GF109", "has its forward called directly, without a `ctx`"),
    _Known(r"has no attribute 'save_for_backward'", "direct", "GF109", "has its forward called directly"),
    _Known(r"backward" + _ARITY, "backward", "GF110", "has a backward that does not fit `ctx` and the outputs"),
    _Known(r"save_for_backward can only save", None, "GF104", "passes a non-tensor to `save_for_backward`"),
    _Known(r"incorrect number of gradients", None, "GF111", "does not return one gradient for each argument"),
    _Known(r"gradient different than None", None, "GF111", "returns a gradient for an argument that is no tensor"),
    _Known(r"expected Variable or None|expected (a )?Tensor.*got list", "pass", "GF111", "returns a non-tensor"),
    _Known(r"returned an invalid gradient", None, None, "returns a gradient of the wrong shape or type"),
    _Known(r"must implement either the backward|^NotImplementedError$", "backward", "GF108", "has no backward"),
    _Known(r"marked as dirty|leaf Variable that requires grad", "forward", "GF113", "misuses `mark_dirty`"),
    _Known(r"more than one element of the written-to tensor", "backward", "GF105", "edits its incoming gradient"),
    _Known(
        r"(?s)is a view and.*(custom Function|multiple views)",
        None,
        "GF102",
        "returns an input or a view that is then edited",
    ),
    _Known(r"modified by an inplace operation", "backward", "GF103", "saved a tensor that was then edited in place"),
    _Known(r"differentiate twice a function", None, None, "is once differentiable, and was differentiated twice"),
)


def explain_crash(run: Observations, faults: list[Fault]) -> list[Fault] | None:
    """The faults that the script's errors add to `faults`. None if it failed for some other reason."""
    explained = [fault for error in run.errors if (fault := _recognise(error, run))]
    if explained:
        return list({(fault.line, fault.rule): fault for fault in explained}.values())
    if run.ending != "crashed":
        return [] if faults else None  # a test runner that exits 1 has not crashed
    nothing_to_differentiate = "does not require grad" in run.errors[0].message
    edited = "modified by an inplace operation" in run.errors[0].message
    causes = {fault.cause.startswith("edited") for fault in faults}
    return [] if (nothing_to_differentiate and False in causes) or (edited and True in causes) else None


def caught_errors(run: Observations) -> Iterator[Fault]:
    """The Functions that never worked, in a script that went on regardless."""
    for function in run.functions:
        if function.error and (function.every_call_failed or function.every_backward_failed):
            error = replace(function.error, function=function)
            method = "forward" if function.every_call_failed else "backward"
            fault = _recognise(error, run) or _fault(_Known("", None, None, f"raises in `{method}`"), error, function)
            yield replace(fault, message=f"{fault.message}; it did so every time, and the script caught the error")


def _recognise(error: Error, run: Observations) -> Fault | None:
    for known in _KNOWN:
        if known.phase in (None, error.phase) and re.search(known.pattern, error.message):
            function = error.function or _named_in(error, run)
            if function or re.search(
                "custom Function|autograd function", error.message
            ):  # built-in nodes raise some too
                return _fault(known, error, function)
    return None


def _named_in(error: Error, run: Observations) -> Function | None:
    names = re.findall(r"\b(?:of|[fF]unction) (\w+?)(?:Legacy)?(?:Backward)?\b", error.message)
    return next(
        (function for function in run.functions if function.name in names or f"_{function.name}Function" in names), None
    )


def _fault(known: _Known, error: Error, function: Function | None) -> Fault:
    subject = f"`{function.name}`" if function else "a Function"
    summary = re.split(r"(?<=\.) |\n", error.message)[0]
    message = f"{subject} {known.meaning} ({summary})"
    if function is None:
        return Fault(None, "error", error.line, message, known.rule)
    line, related = _lines(known, error, function)
    return Fault(function, "error", line, message, _rule(known, function), related)


def _rule(known: _Known, function: Function) -> str | None:
    """Some errors have more than one cause."""
    if known.rule == "GF103" and "edited-input" in function.missteps:
        return "GF112"
    if known.rule == "GF110" and not _CONTEXT_NAMES & set(function.backward_parameters):
        return "GF101"
    return known.rule


def _lines(known: _Known, error: Error, function: Function) -> tuple[Line | None, tuple[str, Line | None] | None]:
    """PyTorch raises many errors outside the Function's frames, so the traceback ends at the wrong line."""
    if function.backward_at and (error.phase == "pass" or known.rule == "GF110"):
        return function.backward_at, ("raised", error.line)
    if known.rule == "GF104" and function.saves_at:
        return function.saves_at, ("raised", error.line)
    if known.rule == "GF103":
        return error.line, ("look at what follows the call", function.sites[0].line)
    return error.line, None if known.rule == "GF105" else ("forward is defined", function.forward_at)
