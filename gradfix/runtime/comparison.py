"""Walks through two recordings side by side, one step at a time, up to the first difference."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import takewhile, zip_longest

from gradfix.runtime.observations import Line, Record, line_from
from gradfix.runtime.tensors import Mismatch, Tolerance, is_all_nan, is_finite

_REMEMBERED_CALLS = 100_000
_SCHEDULERS = (
    " That may come from PyTorch itself: since 1.1, a scheduler that steps at the start of the epoch runs one epoch "
    "ahead."
)
_UNSHARED_DRAW = "The script drew random numbers of a kind that gradfix cannot make equal across releases."
_OPTIMIZER = (
    "The gradients were equal until then, so the update differs. Unless the migration changed the optimizer, "
    "that comes from PyTorch itself."
)
_UNCHANGED_CODE = "No changed statement had run by then, so this comes from PyTorch itself or from another library."


class Verdict(StrEnum):
    EQUAL = "equal"
    BROKEN = "broken"
    REPAIRED = "repaired"
    INPUTS_DIFFER = "inputs-differ"
    NOTHING_COMPARED = "nothing-compared"


@dataclass(frozen=True, slots=True)
class Difference:
    """`tensor` names what differs, and `message` is for a difference that is not one of numbers.

    `repair` is the rule and the Function of a repair that accounts for it. `cause` is what else is known of it.
    """

    verdict: Verdict
    step: int
    function: str | None = None
    line: Line | None = None
    tensor: str | None = None
    mismatch: Mismatch | None = None
    message: str | None = None
    repair: tuple[str, str] | None = None
    cause: str | None = None


@dataclass(slots=True)
class Comparison:
    """`names` holds the Functions that ran before and after. `partial` allows either recording to end early."""

    tolerance: Tolerance
    names: tuple[frozenset[str], frozenset[str]]
    same_torch: bool
    partial: tuple[bool, bool]
    step: int = 1
    counts: Counter[str] = field(default_factory=Counter)
    reused: str | None = None  # a legacy instance that was called twice in this step
    diverged: int | None = None  # the first step whose loss is not finite
    all_nan: tuple[int, str] | None = None  # the first step and leaf whose gradient is nothing but NaN
    failed_passes: int = 0
    _rates: str | None = None  # how the learning rates of the last step differed
    _adrift: set[int] = field(default_factory=set)  # leaves whose gradient was rounding noise
    _repair: tuple[str, str] | None = None
    _input_pairs: dict[int, dict[int, int]] = field(default_factory=dict)

    def first_difference(self, before: Iterable[Record], after: Iterable[Record]) -> Difference | None:
        before, after = _grouped(before), _grouped(after)
        for old, new in zip_longest(before, after):
            if (old is None and self.partial[0]) or (new is None and self.partial[1]):
                break
            if old is None or new is None or old["event"] != new["event"]:
                return self._out_of_step(old, new)
            if old["event"] == "failed-pass":
                self.failed_passes += 1
            elif old["event"] == "pass":
                if difference := self._pass(old, new):
                    return self._explained(difference, old, new)
            elif difference := self._forward(old, new):
                mispaired = self._mispaired(old, new, _calls_left(before) - _calls_left(after))
                return mispaired or self._explained(difference, old, new)
        return None

    def _explained(self, difference: Difference, old: Record, new: Record) -> Difference:
        if difference.repair:
            return difference
        if self._rates:
            return replace(difference, verdict=Verdict.BROKEN, cause=self._rates + _SCHEDULERS * (not self.same_torch))
        if self.same_torch:
            return difference
        if old.get("drew") or new.get("drew"):
            return replace(difference, verdict=Verdict.INPUTS_DIFFER, cause=_UNSHARED_DRAW)
        if self.step > 1 and (difference.tensor or "").startswith("value of"):
            return replace(difference, cause=_OPTIMIZER)
        return replace(difference, cause=_UNCHANGED_CODE) if new.get("changed") == 0 else difference

    def _mispaired(self, old: Record, new: Record, calls_lost: int) -> Difference | None:
        """Two calls that differ may be no pair at all: the migration may have lost or added one."""
        if not self.same_torch or any(self.partial):
            calls_lost = 0  # the number of calls may follow the data
        if not calls_lost and old["function"] != new["function"]:  # renamed, unless both runs know one of the names
            calls_lost = (new["function"] in self.names[0]) - (old["function"] in self.names[1])
        if calls_lost:
            return self._out_of_step(old, None) if calls_lost > 0 else self._out_of_step(None, new)
        return None

    def _differs(self, verdict: Verdict, event: Record, tensor: str, mismatch: Mismatch) -> Difference:
        return Difference(verdict, self.step, event.get("function"), line_from(event["place"]), tensor, mismatch)

    def _missing(self, event: Record, message: str) -> Difference:
        return Difference(Verdict.BROKEN, self.step, event.get("function"), line_from(event["place"]), message=message)

    def _out_of_step(self, old: Record | None, new: Record | None) -> Difference:
        for which, event in (("after", new), ("before", old)):
            if event and event["event"] == "failed-pass":
                return self._missing(event, f'this backward pass fails only in the "{which}" run: {event["message"]}')
        if old and old["event"] == "forward":
            return self._missing(old, f"`{old['function']}` ran here as a Function before, and does not after")
        if new and new["event"] == "forward":
            return self._missing(new, f"`{new['function']}` runs here as a Function after, and did not before")
        which = "before" if old else "after"
        return self._missing(old or new or {}, f'only the "{which}" run made this backward pass')

    def _forward(self, old: Record, new: Record) -> Difference | None:
        pairs = self.tolerance.pair(old["inputs"], new["inputs"], (old["needs"], new["needs"]))
        if difference := next(self._forward_differences(old, new, pairs), None):
            return difference
        self.counts["forward"] += bool(any(old["outputs"]))
        if any(new["needs"][pairs[index]] for index in old["cut"] if index in pairs):
            self._repair = ("GF106", new["function"])
        if old["reused"]:
            self.reused = old["function"]
        if any(old["needs"]):
            self._input_pairs[old["call"]] = pairs
        self._input_pairs.pop(old["call"] - _REMEMBERED_CALLS, None)
        return None

    def _forward_differences(self, old: Record, new: Record, pairs: dict[int, int]) -> Iterator[Difference]:
        spare = (tensor for index, tensor in enumerate(new["inputs"]) if index not in pairs.values())
        for index, tensor in enumerate(old["inputs"]):
            counterpart = new["inputs"][pairs[index]] if index in pairs else next(spare, tensor)
            if mismatch := self.tolerance.mismatch(tensor, counterpart):
                yield self._differs(Verdict.INPUTS_DIFFER, new, f"input {index + 1}", mismatch)
        if len(new["outputs"]) < len(old["outputs"]):
            yield self._missing(new, f"`{new['function']}` returns fewer tensors than it did")
        for index, pair in enumerate(zip(old["outputs"], new["outputs"], strict=False)):
            if mismatch := self.tolerance.mismatch(*pair):
                yield self._differs(Verdict.BROKEN, new, f"output {index + 1}", mismatch)

    def _pass(self, old: Record, new: Record) -> Difference | None:
        labels = ([leaf["name"] for leaf in old["leaves"]], [leaf["name"] for leaf in new["leaves"]])
        values = ([leaf["value"] for leaf in old["leaves"]], [leaf["value"] for leaf in new["leaves"]])
        pairs = self.tolerance.pair(*values, labels)
        if difference := next(self._loss_differences(old, new, pairs), None):
            return difference
        # A repair changes what flows through the graph, but not what a backward makes of an equal gradient.
        if difference := next(self._own_differences(old["backward"], new["backward"]), None):
            return difference
        for call, event in old["backward"].items():
            if event["edited"] and call in new["backward"] and not new["backward"][call]["edited"]:
                self._repair = self._repair or ("GF105", new["backward"][call]["function"])
            if event["severed"]:
                self._repair = self._repair or ("GF101", event["function"])
        difference = next(self._flow_differences(old["backward"], new["backward"]), None)
        difference = difference or next(self._leaf_differences(old, new, pairs), None)
        if difference:
            return replace(difference, verdict=Verdict.REPAIRED, repair=self._repair) if self._repair else difference
        self.counts.update(steps=1, backward=len(old["backward"]), losses=len(old["losses"]), leaves=len(pairs))
        if self.diverged is None and not all(map(is_finite, old["losses"])):
            self.diverged = self.step
        self._remember(old["leaves"], new["leaves"], pairs)
        self.step += 1
        self.reused = self._repair = None
        return None

    def _remember(self, before: list[Record], after: list[Record], pairs: dict[int, int]) -> None:
        """What may explain a later difference, or hide one."""
        self._rates = None
        for index, position in pairs.items():
            old, new, name = before[index], after[position], _leaf_name(after[position], position)
            if old["rate"] and new["rate"] and not math.isclose(old["rate"], new["rate"], rel_tol=self.tolerance.rtol):
                rates = f"{old['rate']:g} before and {new['rate']:g} after"
                self._rates = self._rates or f"The learning rate of {name} in step {self.step} was {rates}."
            if self.all_nan is None and is_all_nan(new["gradient"]):
                self.all_nan = self.step, name
            # Adam scales noise, such as the gradient of a bias before a BatchNorm, up to a full step.
            if not self.same_torch and old["gradient"] and not self.tolerance.mismatch(None, old["gradient"]):
                self._adrift.add(index)

    def _loss_differences(self, old: Record, new: Record, pairs: dict[int, int]) -> Iterator[Difference]:
        for index, position in pairs.items():
            leaf = new["leaves"][position]
            mismatch = self.tolerance.mismatch(old["leaves"][index]["value"], leaf["value"])
            if mismatch and index not in self._adrift:
                yield self._differs(Verdict.INPUTS_DIFFER, new, f"value of {_leaf_name(leaf, position)}", mismatch)
        for pair in zip_longest(old["losses"], new["losses"]):
            if mismatch := self.tolerance.mismatch(*pair):
                yield self._differs(Verdict.BROKEN, new, "loss", mismatch)
        for pair in zip(old["seeds"], new["seeds"], strict=False):
            if mismatch := self.tolerance.mismatch(*pair):
                yield self._differs(Verdict.INPUTS_DIFFER, new, "gradient given to backward()", mismatch)

    def _own_differences(self, before: dict[int, Record], after: dict[int, Record]) -> Iterator[Difference]:
        for call, old in before.items():
            if call in after and not old["overlap"] and not next(self._incoming(old, after[call]), None):
                yield from self._returned(old, after[call])

    def _flow_differences(self, before: dict[int, Record], after: dict[int, Record]) -> Iterator[Difference]:
        for call, old in before.items():
            if call not in after:
                yield self._missing(old, f"`{old['function']}.backward` ran before, and does not after")
                continue
            yield from self._incoming(old, after[call])
            yield from self._returned(old, after[call])
        for call, new in after.items():
            if call not in before:
                yield self._missing(new, f"`{new['function']}.backward` runs after, and did not before")

    def _incoming(self, old: Record, new: Record) -> Iterator[Difference]:
        for index, pair in enumerate(zip(old["incoming"], new["incoming"], strict=False)):
            if mismatch := self.tolerance.mismatch(*pair):
                yield self._differs(Verdict.BROKEN, new, f"gradient arriving for output {index + 1}", mismatch)

    def _returned(self, old: Record, new: Record) -> Iterator[Difference]:
        for index, position in self._input_pairs.get(old["call"], {}).items():
            wanted = old["needs"][index] and new["needs"][position]
            if wanted and (mismatch := self.tolerance.mismatch(old["returned"][index], new["returned"][position])):
                yield self._differs(Verdict.BROKEN, new, f"gradient of input {index + 1}", mismatch)

    def _leaf_differences(self, old: Record, new: Record, pairs: dict[int, int]) -> Iterator[Difference]:
        for index, leaf in enumerate(old["leaves"]):
            gradient = new["leaves"][pairs[index]]["gradient"] if index in pairs else None
            if mismatch := self.tolerance.mismatch(leaf["gradient"], gradient):
                yield self._differs(Verdict.BROKEN, new, f"gradient of {_leaf_name(leaf, index)}", mismatch)
        paired = set(pairs.values())
        for position, leaf in enumerate(new["leaves"]):
            if position not in paired and (mismatch := self.tolerance.mismatch(None, leaf["gradient"])):
                yield self._differs(Verdict.BROKEN, new, f"gradient of {_leaf_name(leaf, position)}", mismatch)


def _grouped(events: Iterable[Record]) -> Iterator[Record]:
    """Forward calls, and passes with their backward calls by call: the engine's order differs between releases."""
    backward: dict[int, Record] = {}
    for event in events:
        if event["event"] == "backward":
            backward[event["call"]] = event
        elif event["event"] == "forward":
            yield event
        else:
            yield {**event, "backward": backward}
            backward = {}


def _calls_left(events: Iterable[Record]) -> int:
    """Consumes the rest of the step."""
    return sum(1 for _ in takewhile(lambda event: event["event"] == "forward", events))


def _leaf_name(leaf: Record, index: int) -> str:
    return f"`{leaf['name']}`" if leaf["name"] else f"leaf {index + 1}"
