"""Recognises the gradients that differ from the derivative on purpose."""

from .. import MYPY
from ..pytorch import torch
from .slopes import FEW, size
from .surfaces import SAMPLES, dot, finite, is_near, norm

if MYPY:
    from ..hints import Any, Sequence
    from .slopes import Slopes


def plain_surrogate(slopes, is_alone):
    # type: (Slopes, bool) -> str | None
    """The kind, if the call's own numbers show one. `is_alone` says that no other argument needs a gradient."""
    point = slopes.point
    twins = [pair for pair in slopes.surface.pairs(slopes.surface.results) if pair[1].numel() == point.numel()]
    for incoming, result in ((weight.reshape(point.shape), result.reshape(point.shape)) for weight, result in twins):
        if norm(point) and is_near(finite(result), finite(point), 1e-6):
            return "identity"
        if resembles(result, point) and hands_on(slopes, incoming, is_alone):
            return "straight-through"
        if is_quantized(point, result):
            return "quantizer"
    return None


def resembles(result, point):
    # type: (Any, Any) -> bool
    """Whether the result rises with the input, element by element, unlike a permutation of it."""
    result, point = (numbers - numbers.mean() for numbers in (finite(result).double(), finite(point).double()))
    return dot(result, point) >= 0.3 * norm(result) * norm(point)


def hands_on(slopes, incoming, is_alone):
    # type: (Slopes, Any, bool) -> bool
    """Whether the gradient is the incoming one, whole or masked, and that is not just a forgotten factor or mask."""
    blocked = slopes.claim == 0
    if not norm(slopes.claim) or not is_near(slopes.claim, incoming.masked_fill(blocked, 0), 1e-6):
        return False
    step = slopes.steps[0]
    is_whole = not norm(incoming.masked_fill(blocked == 0, 0).masked_fill(slopes.scale == 0, 0))
    if slopes.read(step, FEW).factor() and slopes.point.numel() > 1:
        return is_whole and is_alone
    if is_whole:
        return True
    lost = [slopes.along(slopes.direction(number).masked_fill(blocked == 0, 0), step)[0] for number in range(FEW)]
    return size(lost) <= 0.05 * slopes.expected


def is_quantized(point, result):
    # type: (Any, Any) -> bool
    """Whether many different numbers became a few, each of its own sign. A learned scale keeps that from being flat."""
    point, result = (tensor.reshape(-1)[:SAMPLES].double().cpu() for tensor in (point, result))
    point, result = point[result != 0], result[result != 0]
    if len(result) < 8 or float((point * result < 0).sum()) > 0.05 * len(result):
        return False
    return bool(repeated_share(result.abs()) > 0.9 and repeated_share(point) < 0.5)


def repeated_share(numbers):
    # type: (Any) -> float
    ordered = numbers.sort()[0].tolist()
    repeats = [ordered[index - 1] == ordered[index] for index in range(1, len(ordered))]
    return sum(map(any, zip([False] + repeats, repeats + [False]))) / float(len(ordered))


def is_nonlinear(responses):
    # type: (Sequence[Any]) -> bool
    """`responses` are the gradients for -1, 1 and 2 times the incoming one. Those of a derivative lie on a line."""
    negated, plain, doubled = (response.double() for response in responses)
    bend = (doubled - plain) - (plain - negated) / 2
    return not norm(bend) <= 0.01 * max(map(norm, (negated, plain, doubled)))
