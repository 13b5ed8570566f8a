"""Names the likely cause of a wrong gradient, where the numbers show one."""

from .. import MYPY
from ..patching import or_none
from .slopes import CLOSE, FEW, distance, size
from .surfaces import dot, is_near, norm, reals

if MYPY:
    from ..hints import Any, Record, Sequence
    from .slopes import Reading, Slopes


def likely_cause(slopes, reading, claims, responses):
    # type: (Slopes, Reading, dict[int, Any], Sequence[Any] | None) -> Record
    """`claims` has the gradient of every argument, and `responses` are as for `is_nonlinear`."""
    for slot, claim in claims.items():
        if slot != slopes.slot and would_be_right(slopes, reading, claim):
            return {"cause": "swapped", "other": slot}
    if not norm(slopes.claim):
        return {"cause": "missing"}
    if responses and is_near(responses[1], responses[2], 1e-6):
        return {"cause": "incoming-ignored"}
    if responses and would_be_right(slopes, reading, responses[1]):
        return {"cause": "stale-state"}
    factor = reading.factor() if slopes.point.numel() > 1 or abs(reading.error - 2) < CLOSE else None
    if factor:
        return {"cause": "sign" if abs(factor + 1) < CLOSE else "factor", "factor": factor, "error": abs(factor - 1)}
    if or_none(is_transposed)(slopes, reading):
        return {"cause": "transposed"}
    rows = [row for row in slopes.elements().rows if row[0] or row[2]]
    wrong = sum(abs(slope - claim) > CLOSE * abs(slope) for slope, _, claim in rows)
    return {"cause": "some-elements", "wrong": wrong, "tried": len(rows)} if 0 < wrong <= 0.85 * len(rows) else {}


def would_be_right(slopes, reading, gradient):
    # type: (Slopes, Reading, Any) -> bool
    if gradient is None or gradient.numel() != slopes.point.numel():
        return False
    truth = slopes.read(reading.step, FEW).slopes
    return distance(truth, [dot(gradient, slopes.direction(number)) for number in range(FEW)]) < CLOSE * size(truth)


def is_transposed(slopes, reading):
    # type: (Slopes, Reading) -> bool
    """Either the gradient itself is, or `backward` multiplies by the Jacobian where it needs its transpose."""
    if slopes.claim.dim() > 1 and would_be_right(slopes, reading, slopes.claim.transpose(-1, -2)):
        return True
    surface = slopes.surface
    ((incoming, result),) = surface.pairs(surface.results)
    shift = reading.step * norm(slopes.scale) / norm(incoming)
    moved = surface.run(lambda: surface.evaluate(slopes.slot, shift * incoming.reshape(slopes.point.shape)))
    change = (reals(surface.pairs(moved)[0][1]) - result) / shift
    return is_near(change.reshape(slopes.point.shape).masked_fill(slopes.scale == 0, 0), slopes.claim, 5 * CLOSE)
