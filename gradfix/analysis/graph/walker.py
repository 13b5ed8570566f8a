"""The one walker. A question supplies the edges; the walker bounds the work and says whether it saw everything."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Final, Generic, Protocol, TypeVar

from gradfix.analysis.limits import MOST_STEPS
from gradfix.analysis.syntax import CUT_SHORT, Project


class _InProject(Protocol):
    @property
    def project(self) -> Project: ...


class Mark(Enum):
    """What a step may say about its own place, beside the places that come next."""

    END = auto()  # the place is an answer
    LOST = auto()  # the value also comes from, or goes to, code that is out of sight


# Python 3.11 is slow to look up an Enum's member, and to test for its class.
_END: Final = Mark.END
_LOST: Final = Mark.LOST
_Place = TypeVar("_Place", bound=_InProject)


class Trail(Generic[_Place]):
    """`steps` holds each place that was reached, nearest first, with the one before it."""

    def __init__(self, starts: Iterable[_Place]) -> None:
        self.steps: dict[_Place, _Place | None] = dict.fromkeys(starts)
        self.ends: list[_Place] = []
        self.lost: list[_Place] = []

    @property
    def is_complete(self) -> bool:
        return not self.lost

    def proves(self, holds: Callable[[_Place], object]) -> bool:
        """Whether something holds at every end. Neither an incomplete trail nor one without ends proves anything."""
        return self.is_complete and bool(self.ends) and all(map(holds, self.ends))

    def route_to(self, place: _Place) -> list[_Place]:
        route = [place]
        while (before := self.steps[route[-1]]) is not None:
            route.append(before)
        return route[::-1]


def follow(
    starts: Iterable[_Place],
    step: Callable[[_Place], Iterable[_Place | Mark]],
    until: Callable[[Trail[_Place]], object] | None = None,
    is_local: bool = False,
) -> Trail[_Place]:
    """Visit each place that `step` leads to, once. A place is a Site, or anything hashable that has a `project`.

    The walk stops early when `until` holds. If it runs out of steps or memory, the places that wait are lost, and no
    conclusion that rests on the walk, however it is cached, can make a safe fix. One that `is_local` to a function
    is bounded by that function's length, and never runs out.
    """
    trail = Trail(starts)
    waiting = list(trail.steps)
    for count, place in enumerate(waiting):
        is_spent = not is_local and (count == MOST_STEPS or (count > 0 and place.project.is_full))
        if is_spent or (until and until(trail)):
            trail.lost += waiting[count:]
            place.project.consulted |= CUT_SHORT * is_spent
            break
        for reached in step(place):
            if reached is _END or reached is _LOST:
                (trail.ends if reached is _END else trail.lost).append(place)
            elif reached not in trail.steps:
                trail.steps[reached] = place
                waiting.append(reached)
    return trail
