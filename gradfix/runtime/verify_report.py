"""Shows a Verification as text or as JSON."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

from gradfix.runtime.comparison import Difference, Verdict
from gradfix.runtime.observations import Line, Record
from gradfix.runtime.tensors import Mismatch
from gradfix.runtime.verification import Verification
from gradfix.runtime.wording import counted, location, location_fields, versions

_LIMITS_OF_EMULATION = (
    "Legacy calls were emulated. That does not check what an old PyTorch computed differently; --old-python does."
)
_SHORT_LIST = 10
_REPAIRS = {
    "GF101": "the old PyTorch dropped the gradient from a `{}` instance that was reused in a later step",
    "GF105": "`{}.backward` used to edit its incoming gradient, which corrupted other gradients",
    "GF106": "`.data` or `detach()` used to cut an input of `{}` off from the graph",
}
_COUNTS = (
    ("forward", "forward call", "forward calls"),
    ("backward", "backward call", "backward calls"),
    ("losses", "loss", "losses"),
    ("leaves", "leaf gradient", "leaf gradients"),
)


def as_text(result: Verification) -> Iterator[str]:
    before, after = _descriptions(result)
    yield f"before: {before} ({versions(result.before)})"
    yield f"after:  {after} ({versions(result.after)})"
    yield ""
    if any(result.counts.values()):
        amounts = ", ".join(counted(result.counts[key], *noun) for key, *noun in _COUNTS if result.counts.get(key))
        limits = f"rtol {result.tolerance.rtol:g}, atol {result.tolerance.atol:g}"
        steps = result.counts.get("steps", 0)
        yield f"Equal {'in ' + counted(steps, 'step') if steps else 'so far'} ({limits}): {amounts}."
    if difference := result.difference:
        where = f", in `{difference.function}`" if difference.function else ""
        where += f" ({location(difference.line)})" if difference.line else ""
        yield f"First difference at step {difference.step}{where}:"
        yield f"  {_describe(difference)}"
    if result.places is not None and result.after.reached is not None:
        yield f"{len(result.after.reached)} of {counted(result.places, 'changed statement')} ran."
    if result.repairs:
        yield from _repairs(result)
    if result.never_ran:
        yield from _never_ran(result)
    yield from _notes(result)
    yield ""
    yield f"{result.verdict}: {_conclusion(result)}"


def as_json(result: Verification) -> Record:
    before, after = _descriptions(result)
    reached = result.after.reached
    return {
        "verdict": str(result.verdict),
        "message": _conclusion(result),
        "emulated": result.emulated,
        "before": {"code": before, "torch": result.before.torch, "python": result.before.python},
        "after": {"code": after, "torch": result.after.torch, "python": result.after.python},
        "rtol": result.tolerance.rtol,
        "atol": result.tolerance.atol,
        "compared": {key: result.counts.get(key, 0) for key in ("steps", "forward", "backward", "losses", "leaves")},
        "difference": result.difference and _difference_fields(result.difference),
        "never_ran": [{"name": name, **location_fields(line)} for name, line in result.never_ran],
        "changed": {"places": result.places or 0, "ran": None if reached is None else len(reached)},
        "before_repairs": [{"code": code, **location_fields(Line(path, line))} for path, line, code in result.repairs],
        "notes": _notes(result),
    }


def _repairs(result: Verification) -> Iterator[str]:
    yield 'The "before" run needed these repairs in order to run, so they are not checked:'
    for code in sorted({spot.code for spot in result.repairs}):
        places = [location(Line(spot.path, spot.line)) for spot in result.repairs if spot.code == code]
        more = f" and {len(places) - _SHORT_LIST} more" * (len(places) > _SHORT_LIST)
        yield f"  {code} at {', '.join(places[:_SHORT_LIST])}{more}"


def _never_ran(result: Verification) -> Iterator[str]:
    """A checkout may hold many programs, so a long list is cut down to the working directory."""
    listed = list(result.never_ran)
    if len(listed) > _SHORT_LIST:
        listed = [(name, line) for name, line in listed if line.path.is_relative_to(Path.cwd())]
    yield "Converted, but never ran and so not checked:"
    yield from (f"  {name} ({location(line)})" for name, line in listed)
    if elsewhere := len(result.never_ran) - len(listed):
        yield f"  {counted(elsewhere, 'Function')} outside this folder; --format json lists them"


def _descriptions(result: Verification) -> tuple[str, str]:
    request = result.request
    folder = os.path.relpath(request.project)
    tree = "the working tree" + ("" if folder == "." else f" in {folder}")
    before = tree if request.base is None else f"revision {request.base}"
    before += ", with legacy calls emulated" if result.emulated else ""
    return before, "what `gradfix apply --write` would make of it" if request.base is None else tree


def _notes(result: Verification) -> list[str]:
    return [*result.notes, *([_LIMITS_OF_EMULATION] if result.emulated else [])]


def _conclusion(result: Verification) -> str:
    if result.difference and result.difference.repair:
        rule, function = result.difference.repair
        return f"{rule} is meant to change this: {_REPAIRS[rule].format(function)}. Later steps were not compared."
    if result.verdict is Verdict.NOTHING_COMPARED:
        return f"{result.why_unproven}."
    return {
        Verdict.EQUAL: "both runs computed the same numbers.",
        Verdict.BROKEN: "the script computes something else after the migration.",
        Verdict.REPAIRED: "the code is old, and a repair is meant to change what it computes today.",
        Verdict.INPUTS_DIFFER: "the runs were given different numbers, so the Functions cannot be judged. Something "
        "upstream changed, or the script draws numbers that no seed controls.",
    }[result.verdict]


def _describe(difference: Difference) -> str:
    mismatch = difference.mismatch
    if mismatch is None:
        return difference.message or ""
    if mismatch.shapes:
        return f"{difference.tensor} had shape {mismatch.shapes[0]} and has shape {mismatch.shapes[1]}"
    share = f" ({100 * mismatch.relative_error:.3g}%)" if math.isfinite(mismatch.relative_error) else ""
    numbers = f"{mismatch.before:.6g} before, {mismatch.after:.6g} after"
    return f"{difference.tensor} is off by {mismatch.error:.3g}{share}: {numbers}"


def _difference_fields(difference: Difference) -> Record:
    mismatch = difference.mismatch or Mismatch()
    numbers = {
        "before": mismatch.before,
        "after": mismatch.after,
        "error": mismatch.error,
        "relative_error": mismatch.relative_error,
    }
    return {
        "step": difference.step,
        "function": difference.function,
        **location_fields(difference.line),
        "tensor": difference.tensor,
        **{key: number if math.isfinite(number) else None for key, number in numbers.items()},  # JSON has no NaN
        "code": difference.repair[0] if difference.repair else None,
        "message": _describe(difference),
    }
