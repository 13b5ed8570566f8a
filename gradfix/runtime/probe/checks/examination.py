"""Judges one real call: a verdict on the gradient of each argument that needs one."""

import functools

from .. import MYPY
from ..patching import or_none
from ..pytorch import torch
from ..tensors import has_nan_or_infinity
from .causes import likely_cause
from .forks import isolated
from .replays import copied, differentiate, is_inexact
from .slopes import EXACT, FEW, MANY, Slopes
from .surfaces import Surface, are_near, norm, reals, sample_of
from .surrogates import is_nonlinear, plain_surrogate

if MYPY:
    from ..hints import Any, Callable, Record, Sequence
    from .replays import Replay
    from .slopes import Reading

SMALLEST_FACTOR = 0.005  # below this, a constant may just have been rounded


class Unchecked(Exception):
    """Its argument is the reason."""


def directly(work):
    # type: (Callable[[], Any]) -> Any
    return work()


class Examination(object):
    """`values` are the arguments before the call, and `incoming` the gradients before `backward` ran."""

    def __init__(self, replay, values, incoming, in_fork):
        # type: (Replay, Sequence[Any], Sequence[Any], bool) -> None
        self.replay = replay
        self.values = list(values)
        self.incoming = list(incoming)
        self.aside = isolated if in_fork else directly

    def verdicts(self, real, returned, differentiable):
        # type: (Sequence[Any], Sequence[Any], list[int] | None) -> list[Record]
        """`real` holds samples of the results. Under `create_graph`, `differentiable` lists the incoming gradients
        that have a graph."""
        needs = self.replay.needs
        try:
            if any(has_nan_or_infinity(gradient) for gradient in self.incoming):
                raise Unchecked("not-finite")
            surface = self.surface(self.replay.forward, self.values, self.incoming, real)
        except Unchecked as error:
            return [{"argument": slot, "verdict": "unchecked", "reason": error.args[0]} for slot in needs]
        verdicts = self.judge_all(surface, dict(zip(needs, returned)), order=1)
        if differentiable is not None and all(verdict["verdict"] in ("agrees", "idle") for verdict in verdicts):
            # A backward that refuses to be differentiated raises an error, and so is not quietly wrong.
            verdicts += or_none(self.second_derivatives)(differentiable) or []
        return verdicts

    def surface(self, function, values, weights, real):
        # type: (Callable[[list[Any]], Sequence[Any]], Sequence[Any], Sequence[Any], Sequence[Any]) -> Surface
        surface = Surface(function, values, weights, directly)

        def is_repeatable():
            # type: () -> bool
            return are_near(sample_of(surface.evaluate()), sample_of(surface.evaluate()), 1e-7)

        if not self.aside(is_repeatable):
            if self.aside is directly:
                raise Unchecked("unrepeatable")
            surface.run = isolated
        if not surface.choose_precision(real):
            raise Unchecked("replay-differs")
        return surface

    def judge_all(self, surface, returned, order):
        # type: (Surface, dict[int, Any], int) -> list[Record]
        claims = {slot: shaped_like(gradient, surface.values[slot]) for slot, gradient in returned.items()}
        verdicts = [dict(self.judge(surface, slot, claims, order), argument=slot, order=order) for slot in claims]
        kinds = [verdict["kind"] for verdict in verdicts if verdict.get("is_flat")]
        for verdict in verdicts:
            if verdict["verdict"] == "differs" and kinds:  # as the step of a quantizer
                verdict.update(verdict="surrogate", kind=kinds[0])
            elif verdict["verdict"] == "differs" and not surface.is_steady():
                verdict.update(verdict="unchecked", reason="unrepeatable")
        return verdicts

    def judge(self, surface, slot, claims, order):
        # type: (Surface, int, dict[int, Any], int) -> Record
        if surface.values[slot].layout != torch.strided:
            return {"verdict": "unchecked", "reason": "sparse"}
        if not surface.values[slot].numel() or not any(map(norm, surface.weights.values())):
            return {"verdict": "idle"}
        slopes = Slopes(surface, slot, claims[slot])
        if has_nan_or_infinity(slopes.claim):
            return {"verdict": "unchecked", "reason": "not-finite"}
        first = slopes.read(slopes.steps[0], FEW)
        kind = None if order == 2 or first.error <= EXACT else plain_surrogate(slopes, len(claims) == 1)
        if kind and (slopes.is_flat(first) or slopes.compare()[0] != "agrees"):
            return {"verdict": "surrogate", "kind": kind, "is_flat": kind == "quantizer" or slopes.is_flat(first)}
        outcome, reading = slopes.compare()
        if outcome == "flat" and slopes.expected <= slopes.floor:
            return {"verdict": "idle"}
        if outcome == "flat" and order == 1:
            return {"verdict": "surrogate", "kind": "flat", "is_flat": True}
        if reading is None:
            return {"verdict": "unchecked", "reason": "rough"}
        close, wrong = slopes.limits(reading)
        is_scaled = slopes.point.numel() > FEW and abs((reading.factor() or 1) - 1) > max(SMALLEST_FACTOR, close / 2)
        if outcome == "agrees" or (reading.error <= close and not is_scaled):
            return {"verdict": "agrees", "error": reading.error}
        responses = or_none(self.responses)(slot) if order == 1 else None
        if responses and is_nonlinear(responses):
            return {"verdict": "surrogate", "kind": "nonlinear"}
        if reading.error < wrong and not is_scaled:
            return {"verdict": "unchecked", "reason": "near", "error": reading.error}
        return dict({"verdict": "differs", "error": reading.error}, **likely_cause(slopes, reading, claims, responses))

    def responses(self, slot):
        # type: (int) -> list[Any] | None
        """What `backward` gives for -1, 1 and 2 times the incoming gradients, if that is repeatable."""

        def response(factor):
            # type: (int) -> Any
            incoming = [gradient * factor if is_inexact(gradient) else None for gradient in self.incoming]
            gradients = self.replay.backward(self.replay.leaves(list(map(copied, self.values))), incoming)
            gradient = gradients[self.replay.needs.index(slot)]
            return reals(torch.zeros_like(self.values[slot]) if gradient is None else gradient)

        found = [self.aside(functools.partial(response, factor)) for factor in (-1, 1, 2, 1)]
        return found[:3] if are_near(found[1:2], found[3:], 1e-4) else None

    def second_derivatives(self, differentiable):
        # type: (list[int]) -> list[Record]
        """The same check, of the function that leads from the arguments and incoming gradients to the gradients."""
        replay, count = self.replay, len(self.values)
        values, slots = self.values + self.incoming, replay.needs + [count + index for index in differentiable]
        torch.default_generator.manual_seed(MANY)
        weights = [torch.randn_like(self.values[slot]) for slot in replay.needs]

        def gradients(values):
            # type: (list[Any]) -> Sequence[Any]
            return replay.backward(replay.leaves(values[:count]), values[count:])

        def claimed():
            # type: () -> tuple[Sequence[Any], Sequence[Any]]
            leaves = replay.leaves(list(map(copied, values)))
            for slot in slots:
                leaves[slot].requires_grad_()
            first = replay.backward(leaves[:count], leaves[count:], create_graph=True)
            with torch.enable_grad():
                for root in (gradient for gradient in first if gradient is not None and gradient.requires_grad):
                    if type(root.grad_fn).__name__ == "Error":
                        raise Unchecked("once-differentiable")
                return sample_of(first), differentiate(first, weights, [leaves[slot] for slot in slots])

        real, second = self.aside(claimed)
        verdicts = self.judge_all(self.surface(gradients, values, weights, real), dict(zip(slots, second)), order=2)
        return [dict(verdict, count=count) for verdict in verdicts]


def shaped_like(gradient, value):
    # type: (Any, Any) -> Any
    """As autograd takes it: summed over the axes along which the value would be broadcast."""
    if not is_inexact(gradient) or value.layout != torch.strided:
        return None
    gradient = torch.detach(gradient if gradient.layout == torch.strided else gradient.to_dense())
    gradient = gradient.reshape(value.shape) if gradient.numel() == value.numel() else gradient.sum_to_size(value.shape)
    return reals(gradient.to(value))
