"""`gradfix trace`: one run, and a verdict on each custom Function."""

from dataclasses import dataclass

from gradfix.runtime import child
from gradfix.runtime.crashes import caught_errors, explain_crash
from gradfix.runtime.faults import Fault, faults_of
from gradfix.runtime.observations import Function, Observations

_VERDICTS = {
    "input-cut-off": "input cut off",
    "no-input-needs-gradient": "no input needs a gradient",
    "result-unused": "result never reached the loss",
    "result-not-differentiable": "result is not differentiable",
    "direct-forward-call": "forward called directly",
    "backward-on-module": "backward on a Module",
    "edited-gradient": "edits its gradient",
    "edited-saved": "overwrites a saved input",
    "edited-input": "edits its input",
    "instance-reused": "gradient dropped",
    "parameter-unfed": "a parameter gets no gradient",
    "not-finite": "NaN or infinity",
    "error": "raised an error",
}


@dataclass(frozen=True, slots=True)
class Trace:
    """`failure` says how the script failed or why it could not be watched, if no fault accounts for that."""

    run: Observations
    faults: tuple[Fault, ...]
    failure: str | None

    @property
    def exit_code(self) -> int:
        return 2 if self.failure else 1 if self.faults else 0

    def verdict(self, function: Function) -> str:
        if function.every_call_failed and not self.run.failed:
            return "unchecked (every call raised an error)"
        if causes := [fault.cause for fault in self.faults if fault.function is function]:
            return ", ".join(_VERDICTS[cause] for cause in dict.fromkeys(causes))
        if function.every_call_failed:
            return "unchecked (every call raised an error)"
        if self.run.failed and any(error.function is function for error in self.run.errors[:1]):
            return _VERDICTS["error"]
        if failed := function.failed_backward_calls:
            return f"{failed} of its {function.backward_calls} backward passes raised an error"
        if function.backward_calls:
            return "ok"
        if function.backward_at is None:
            return "ok (has no backward)"
        if all(site.kinds == {"evaluation"} for site in function.sites):
            return "ok (ran only under no_grad)"
        if any(site.followed - {"evaluation"} for site in function.sites):
            return "ok (backward was not needed)"
        return "unchecked (no backward pass followed)"


def trace(script: child.Script, *, graph: bool = False, keep_stdout: bool = False) -> Trace:
    run = child.run_in_place(script, child.Watching(graph=graph), keep_stdout=keep_stdout)
    faults = faults_in(run)
    if run.failed:
        from_crash = explain_crash(run, faults)
        return Trace(run, (*faults, *(from_crash or ())), run.failure if from_crash is None else None)
    if not script.is_test_run:
        faults += caught_errors(run)
    return Trace(run, tuple(faults), None if faults else run.why_unchecked)


def faults_in(run: Observations) -> list[Fault]:
    return [fault for function in run.functions for fault in faults_of(function, run)]
