"""Measures the slopes of a surface in one argument, and compares them with the gradient that was claimed for it."""

import math

from .. import MYPY
from ..pytorch import torch
from ..tensors import is_finite
from .surfaces import dot, finite, is_near, norm, reals, sample_of

if MYPY:
    from ..hints import Any, Sequence
    from .surfaces import Surface

# As shares of each element, so that none changes its sign. A replay starts at the first that its precision allows.
STEPS = (1e-6, 1e-5, 1e-3, 3e-3, 1e-2, 3e-2, 1e-1)
FIRST_STEP = {8: 0, 4: 2, 2: 5}  # by the size of an element
FEW, MANY, ELEMENTS = 3, 12, 32
# Errors, as shares of the gradient.
EXACT, CLOSE, CLOSE_IF_COARSE, WRONG, WRONG_IF_COARSE = 0.003, 0.01, 0.05, 0.08, 0.2
DOUBT = 0.25  # the most that kinks, curvature and rounding may contribute to an error that counts


def size(numbers):
    # type: (Sequence[float]) -> float
    return math.sqrt(sum(number * number for number in numbers) / max(len(numbers), 1))


def distance(left, right):
    # type: (Sequence[float], Sequence[float]) -> float
    return size([one - other for one, other in zip(left, right)])


class Reading(object):
    """For each direction: the central slope, the gap between the right and the left one, and the claimed slope."""

    def __init__(self, step, rows, expected=0.0):
        # type: (float, Sequence[tuple[float, float, float]], float) -> None
        self.step = step
        self.rows = rows
        self.slopes, self.gaps, self.claims = ([row[column] for row in rows] for column in range(3))
        self.miss = distance(self.slopes, self.claims)
        self.error = self.miss / (max(expected or size(self.claims), size(self.slopes)) or 1.0)

    def bears_out(self, other):
        # type: (Reading) -> bool
        return max(size(other.gaps), distance(self.slopes, other.slopes)) <= DOUBT * other.miss

    def factor(self):
        # type: () -> float | None
        """The constant by which the claims exceed the slopes, if one accounts for all of the error."""
        factor = sum(slope * claim for slope, _, claim in self.rows) / (sum(slope**2 for slope in self.slopes) or 1.0)
        is_all = distance([factor * slope for slope in self.slopes], self.claims) <= 0.02 * min(
            self.miss, size(self.claims)
        )
        return factor if factor and is_all else None


class Slopes(object):
    def __init__(self, surface, slot, claim):
        # type: (Surface, int, Any) -> None
        self.surface = surface
        self.slot = slot
        self.point = reals(surface.values[slot])
        self.claim = torch.zeros_like(self.point) if claim is None else claim
        # A zero is where the kinks are, and what padding is made of. So zeros stay, unless there is nothing else.
        self.scale = finite(self.point).abs().to(torch.float64 if self.point.element_size() == 8 else torch.float32)
        if not norm(self.scale):
            self.scale += 1
        self.claim = self.claim.masked_fill(self.scale == 0, 0)
        self.expected = norm(self.claim.to(self.scale) * self.scale)
        self.floor = surface.limits[1] * surface.mass
        # A Function of symmetric matrices need not say what happens to others.
        self.is_symmetric = self.point.dim() > 1 and is_near(self.point, self.point.transpose(-1, -2), 1e-6)
        widths = [reals(result).element_size() for result in surface.results if result is not None]
        own_width = torch.zeros(1, dtype=surface.dtype or self.point.dtype).element_size()
        self.steps = STEPS[FIRST_STEP.get(min(widths + [own_width]), -2) :]
        self.rows = {}  # type: dict[tuple[float, int], tuple[float, float, float]]

    def direction(self, number):
        # type: (int) -> Any
        torch.default_generator.manual_seed(number)
        noise = torch.empty(self.point.shape, dtype=torch.float32, device="cpu").uniform_(-(3**0.5), 3**0.5)
        if self.is_symmetric:
            noise = (noise + noise.transpose(-1, -2)) / 2**0.5
        return noise.to(self.scale) * self.scale

    def along(self, direction, step):
        # type: (Any, float) -> tuple[float, float, float]
        right, left = (self.surface.rise(self.slot, direction * shift) / shift for shift in (step, -step))
        return (right + left) / 2, right - left, dot(self.claim, direction)

    def read(self, step, count):
        # type: (float, int) -> Reading
        for number in range(count):
            if (step, number) not in self.rows:
                self.rows[step, number] = self.along(self.direction(number), step)
        return Reading(step, [self.rows[step, number] for number in range(count)], self.expected)

    def is_flat(self, reading):
        # type: (Reading) -> bool
        return size(reading.slopes) <= min(
            self.floor, 1e-3 * self.expected if self.expected > self.floor else self.floor
        )

    def compare(self):
        # type: () -> tuple[str, Reading | None]
        """One of agrees, mismatch, flat and rough, with the reading that says so."""
        previous = best = None  # type: Reading | None
        was_flat = False
        for step in self.steps:
            reading = self.read(step, FEW)
            if not is_finite(reading.miss):
                continue
            if self.is_flat(reading):
                was_flat = True
                if not self.rounds_like_floats():
                    break
                continue
            if reading.error <= EXACT:
                return "agrees", reading
            if previous and reading.bears_out(previous):
                confirmed = self.read(previous.step, MANY)
                if self.read(step, MANY).bears_out(confirmed):
                    return "mismatch", confirmed
            previous, best = reading, reading if best is None or reading.error < best.error else best
        if best and self.read(best.step, MANY).error <= self.limits(best)[0]:
            return "agrees", self.read(best.step, MANY)
        if was_flat:
            return "flat", None
        elements = self.elements()
        if len(elements.rows) < min(FEW, self.point.numel()) or not size(elements.slopes + elements.claims):
            return "rough", None
        return "agrees" if elements.error <= EXACT else "mismatch", elements

    def limits(self, reading):
        # type: (Reading) -> tuple[float, float]
        """The largest error that agrees, and the smallest that is wrong."""
        is_coarse = (
            self.surface.is_coarse
            or reading.step > 0.01
            or self.surface.fits(torch.bfloat16 if hasattr(torch, "bfloat16") else torch.half)
        )
        return (CLOSE_IF_COARSE, WRONG_IF_COARSE) if is_coarse else (CLOSE, WRONG)

    def rounds_like_floats(self):
        # type: () -> bool
        """Whether a small step may have been lost in a short element type, and not in a quantizer's grid."""
        on_grid = all(torch.equal((sample * 256).round(), sample * 256) for sample in sample_of(self.surface.results))
        return not on_grid and self.surface.fits(torch.float32)

    def elements(self):
        # type: () -> Reading
        """The slopes in single elements, leaving out those that sit on a kink."""
        torch.default_generator.manual_seed(0)
        movable = self.scale.reshape(-1).nonzero().view(-1).cpu()
        typical = self.expected / math.sqrt(len(movable))
        rows = []
        for index in movable[torch.randperm(len(movable), device="cpu")[:ELEMENTS]].tolist():
            direction = self.scale.new_zeros(self.scale.shape)
            direction.view(-1)[index] = self.scale.reshape(-1)[index]
            if self.is_symmetric:
                direction = direction + direction.transpose(-1, -2)
            row = self.along(direction, self.steps[0])
            doubt = 0.002 * max(abs(row[0]), typical)
            is_right = abs(row[0] - row[2]) <= doubt
            if abs(row[1]) <= 5 * doubt and (
                is_right or abs(self.along(direction, self.steps[1])[0] - row[0]) <= 5 * doubt
            ):
                rows.append(row)
        return Reading(self.steps[0], rows)
