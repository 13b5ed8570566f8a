"""`gradfix gradcheck`: one run, and a verdict on each custom `backward` from the checks of its calls."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gradfix.analysis.syntax import Project
from gradfix.model import Finding, Settings
from gradfix.runtime import child, kernel
from gradfix.runtime.findings import finding_at, is_waived, sources
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.observations import Function, Line, Observations, Record, line_from
from gradfix.runtime.wording import location

_KINDS = {
    "identity": "forward returns its input, as in gradient reversal or scaling",
    "straight-through": "backward hands its gradient straight through",
    "quantizer": "forward is a quantizer",
    "flat": "forward is flat, as a step or rounding is",
    "nonlinear": "backward is not linear in its gradient, as in clipping",
    "marked": "marked as intended",
}
_REASONS = {
    "not-finite": "a gradient holds NaN or infinity",
    "unrepeatable": "forward gives other results each time, and the process could not be forked",
    "replay-differs": "a replay of forward gives other results than the real call",
    "replay-fails": "a replay of forward failed: {detail}",
    "sparse": "{name} is sparse",
    "rough": "forward is not smooth enough in {name}",
    "near": "the gradient of {name} is off by {error:.1%}, which may be an approximation or a small fault",
}
_CAUSES = {
    "swapped": "The gradient returned for {other} would be right here: two gradients are swapped.",
    "missing": "It is zero or `None`.",
    "incoming-ignored": "It does not depend on the incoming gradient.",
    "stale-state": "It is right when `backward` follows `forward` at once, so it reads state that changes in between.",
    "sign": "It has the wrong sign.",
    "factor": "It is {factor:.4g} times what it should be.",
    "transposed": "It looks transposed.",
    "some-elements": "Only some elements are wrong ({wrong} of {tried} tried).",
}
_LOST_GRAPH = "Under `create_graph`, `backward` must compute from saved inputs and results, in PyTorch operations."


@dataclass(frozen=True, slots=True)
class Judgement:
    """`kind` says which surrogate or why unchecked, in a word, and `detail` says it in a phrase."""

    function: Function
    line: Line | None
    verdict: str
    kind: str | None = None
    detail: str = ""
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, slots=True)
class GradientCheck:
    run: Observations
    judgements: tuple[Judgement, ...]

    @property
    def findings(self) -> list[Finding]:
        return [finding for judgement in self.judgements for finding in judgement.findings]

    @property
    def exit_code(self) -> int:
        return 1 if self.findings else 2 if self.run.failed else 0


def check_gradients(script: child.Script, root: Path, settings: Settings, say: Callable[[str], None]) -> GradientCheck:
    if warning := kernel.warning():
        say(warning)
    with child.scratch_folder() as scratch:
        mirror, project = Mirror.fresh(root, scratch), sources(root, settings)
        run = child.run_contained(script, mirror, child.Watching(emulate=True, check=True))
        judgements = []
        for function in (function for function in run.functions if function.backward_at and not function.is_module):
            if not run.takes_second_derivatives:
                function = replace(
                    function, checks=tuple(check for check in function.checks if check.get("order") != 2)
                )
            judgement = _judge(function, tuple(_findings(function, mirror, project)), project)
            judgements.append(replace(judgement, line=function.backward_at and mirror.on_disk(function.backward_at)))
        return GradientCheck(run, tuple(judgements))


def _judge(function: Function, findings: Sequence[Finding], project: Project) -> Judgement:
    def judged(verdict: str, kind: str | None = None, detail: str = "") -> Judgement:
        return Judgement(function, None, verdict, kind, detail)

    def having(verdict: str) -> list[Record]:
        return [check for check in function.checks if check["verdict"] == verdict]

    if standing := tuple(finding for finding in findings if not is_waived(finding, project)):
        return replace(judged("differs"), findings=standing)
    if kinds := [*(["marked"] if findings else []), *(check["kind"] for check in having("surrogate"))]:
        return judged("surrogate", kinds[0], _KINDS[kinds[0]])
    confirmed = {(check["argument"], check["order"]) for check in having("agrees")}
    for check in having("unchecked"):
        if check["reason"] == "near" or (check["argument"], check.get("order", 1)) not in confirmed:
            reason = _REASONS[check["reason"]].format(**check, name=_name(function, check["argument"]))
            return judged("unchecked", check["reason"], "second derivative: " * (check.get("order") == 2) + reason)
    if confirmed:
        return judged("agrees", detail="second derivative too" * any(order == 2 for _, order in confirmed))
    if function.checks:
        return judged("unchecked", "zero", "every gradient was zero")
    if function.error:
        return judged("unchecked", "error", f"it raised {function.error.message}")
    if function.backward_calls:
        return judged("unchecked", "not-replayable", "its calls cannot be replayed, as under torch.func")
    return judged("unchecked", "no-backward", "its backward never ran")


def _findings(function: Function, mirror: Mirror, project: Project) -> Iterator[Finding]:
    """One for each argument at each `return`."""
    reported = set()
    for check in (check for check in function.checks if check["verdict"] == "differs"):
        line, caller = line_from(check["returned_at"]) or function.backward_at, line_from(check["place"])
        if line and (line, check["argument"]) not in reported:
            reported.add((line, check["argument"]))
            message = _message(function, check, location(caller and mirror.on_disk(caller)))
            yield finding_at(mirror.on_disk(line), "GF405", message, project)


def _message(function: Function, check: Record, caller: str) -> str:
    size = f"is off by about {check['error']:.0%} in the call at {caller}."
    if check["order"] == 2:
        name = _name(function, check["argument"]) if check["argument"] < check["count"] else "the incoming gradient"
        return f"The second derivative of `{function.name}` in {name} {size} {_LOST_GRAPH}"
    cause = _CAUSES.get(check.get("cause", ""), "").format_map(
        {**check, "other": _name(function, check.get("other", 0))}
    )
    return f"`{function.name}.backward`: the gradient of {_name(function, check['argument'])} {size} {cause}".strip()


def _name(function: Function, position: int) -> str:
    return f"`{function.arguments[position]}`" if position < len(function.arguments) else f"argument {position + 1}"
