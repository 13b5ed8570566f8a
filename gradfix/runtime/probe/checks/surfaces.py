"""Turns a call into one number, the sum of its results times their incoming gradients, whose slopes are the truth."""

import math

from .. import MYPY
from ..patching import or_none
from ..pytorch import torch
from .replays import copied, is_complex, is_inexact

if MYPY:
    from ..hints import Any, Callable, Sequence

SAMPLES = 4096
# Each as a share of the results: how far a replay may be from the real call, and what rounding leaves of a zero slope.
FINE = (1e-3, 1e-5)
COARSE = (5e-2, 1e-2)


def reals(tensor):
    # type: (Any) -> Any
    """A dense tensor of real numbers, with no graph. It shares the memory of one that is dense."""
    tensor = torch.detach(tensor if tensor.layout == torch.strided else tensor.to_dense())
    return torch.view_as_real(tensor.resolve_conj()) if is_complex(tensor) else tensor


def dot(left, right):
    # type: (Any, Any) -> float
    return float(torch.dot(left.reshape(-1).double(), right.reshape(-1).double()))


def norm(tensor):
    # type: (Any) -> float
    return math.sqrt(dot(tensor, tensor))


def finite(tensor):
    # type: (Any) -> Any
    return tensor.masked_fill(tensor - tensor != 0, 0)


def is_near(left, right, share):
    # type: (Any, Any, float) -> bool
    return left.shape == right.shape and norm(left.double() - right.double()) <= share * max(norm(left), norm(right))


def sample_of(results):
    # type: (Sequence[Any]) -> Any
    """Some of the numbers of each result, by which to know it again."""
    flat = [reals(result).reshape(-1) for result in results if is_inexact(result)]
    return [finite(numbers[:: len(numbers) // SAMPLES | 1].double().cpu()) for numbers in flat]


def are_near(samples, others, share):
    # type: (Sequence[Any], Sequence[Any], float) -> bool
    return len(samples) == len(others) and all(is_near(pair[0], pair[1], share) for pair in zip(samples, others))


class Surface(object):
    """`function` takes `values` and gives one result for each of `weights`. `run` calls what it is given."""

    def __init__(self, function, values, weights, run):
        # type: (Callable[[list[Any]], Sequence[Any]], Sequence[Any], Sequence[Any], Callable[[Any], Any]) -> None
        self.function = function
        self.values = values
        self.weights = {index: reals(weight) for index, weight in enumerate(weights) if is_inexact(weight)}
        self.run = run
        tensors = [value for value in list(values) + list(weights) if is_inexact(value)]
        self.is_coarse = any(tensor.element_size() < 4 for tensor in tensors)
        self.dtype = None  # type: Any
        self.results = []  # type: Sequence[Any]
        self.level = self.mass = 0.0

    def evaluate(self, slot=None, shift=None):
        # type: (int | None, Any) -> Sequence[Any]
        values = [copied(value, self.dtype) for value in self.values]
        if slot is not None:
            reals(values[slot]).add_(shift.to(reals(values[slot]).dtype))
        return [torch.detach(result) if is_inexact(result) else None for result in self.function(values)]

    def choose_precision(self, real):
        # type: (Sequence[Any]) -> bool
        """Take the finest element type in which a replay gives the `real` samples. False if there is none."""
        for self.dtype in (torch.float64, torch.float32, None):
            attempt = self.run if self.dtype is None else or_none(self.run)
            results = attempt(self.evaluate)
            if results is not None and are_near(sample_of(results), real, self.limits[0]):
                self.results, self.level = results, self.height_of(results)
                self.mass = math.sqrt(
                    sum(norm(finite(weight.to(result) * result)) ** 2 for weight, result in self.pairs(results))
                )
                return True
        return False

    @property
    def limits(self):
        # type: () -> tuple[float, float]
        return COARSE if self.is_coarse else FINE

    def pairs(self, results):
        # type: (Sequence[Any]) -> list[tuple[Any, Any]]
        weights = [(weight, results[index]) for index, weight in self.weights.items() if results[index] is not None]
        return [(weight, reals(result).reshape(weight.shape)) for weight, result in weights]

    def height_of(self, results):
        # type: (Sequence[Any]) -> float
        height = sum(dot(weight, result) for weight, result in self.pairs(results))
        if math.isnan(height):  # a masked result may be infinite
            height = sum(dot(weight, result.masked_fill(weight == 0, 0)) for weight, result in self.pairs(results))
        return height

    def rise(self, slot, shift):
        # type: (int, Any) -> float
        """NaN if `forward` does not take the shifted value."""
        height = or_none(self.run)(lambda: self.height_of(self.evaluate(slot, shift)))
        return float("nan") if height is None else float(height - self.level)

    def is_steady(self):
        # type: () -> bool
        return bool(self.run(lambda: self.height_of(self.evaluate())) == self.level)

    def fits(self, dtype):
        # type: (Any) -> bool
        """Whether the results are exact in a shorter element type, as when `forward` computes in it."""
        return all(torch.equal(sample.to(dtype).double(), sample) for sample in sample_of(self.results))
