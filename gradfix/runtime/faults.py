"""Turns what the probe saw of a Function into faults."""

from collections.abc import Iterator
from dataclasses import dataclass

from gradfix.runtime.observations import Cut, Function, Line, Observations, Site


@dataclass(frozen=True, slots=True)
class Fault:
    """`rule` repairs or explains it, if one does. `related` is a second line to look at, and what happens there."""

    function: Function | None
    cause: str
    line: Line | None
    message: str
    rule: str | None = None
    related: tuple[str, Line | None] | None = None


# For each cause: the method at fault, the rule, and what happened.
_MISSTEPS = {
    "edited-gradient": (
        "backward",
        "GF105",
        "`{name}.backward` edited its incoming gradient, which other branches of the graph may share",
    ),
    "edited-saved": (
        "backward",
        "GF114",
        "`{name}.backward` overwrote argument {position} of forward, which still belongs to the caller",
    ),
    "edited-input": (
        "forward",
        "GF112",
        "`{name}.forward` edited argument {position} without `mark_dirty`, so autograd does not know of the edit",
    ),
    "instance-reused": (
        "forward",
        "GF101",
        "the gradient from `{name}.backward` was dropped: this PyTorch loses it when a legacy instance is reused",
    ),
    "not-finite": (
        "backward",
        None,
        "`{name}.backward` returned NaN or infinity for argument {position}, although its inputs were finite",
    ),
}


def faults_of(function: Function, run: Observations) -> Iterator[Fault]:
    if function.is_module:
        yield from _module_faults(function)
        return
    if function.backward_at is not None:
        for site in function.sites:
            yield from list(_skipped_backward(function, site, run)) or _unfed(function, site)
    for cause, misstep in function.missteps.items():
        method, rule, message = _MISSTEPS[cause]
        own, *helper = misstep.lines or [function.forward_at if method == "forward" else function.backward_at]
        related = ("the edit is made", helper[0]) if helper else None
        yield Fault(function, cause, own, message.format(name=function.name, position=misstep.position), rule, related)


def _module_faults(module: Function) -> Iterator[Fault]:
    used = [site for site in module.sites if "module" in site.followed]
    if used and not module.backward_calls:
        message = f"`{module.name}.backward` never ran: it sits on an nn.Module, where autograd does not look for it"
        yield Fault(module, "backward-on-module", module.backward_at, message, "GF107", ("called", used[0].line))


def _skipped_backward(function: Function, site: Site, run: Observations) -> Iterator[Fault]:
    never_ran = f"`{function.name}.backward` never ran" + (" for this call" if function.backward_calls else "")
    # A Function that works elsewhere is also used on data, and on targets that are detached on purpose.
    works = any(other.reached for other in function.sites)
    if "direct" in site.followed:
        message = f"{never_ran}: `forward` was called directly, not through `apply`"
        yield Fault(function, "direct-forward-call", site.line, message, "GF109")
    if site.reached:
        cuts = [cut for cut in site.cuts if cut.has_gradient and _starves_a_parameter(cut, run)]
        yield from _cut_off(function, site, cuts, f"a parameter gets no gradient from `{function.name}.backward`")
    elif "differentiable" in site.followed:
        yield _unused_result(function, site, never_ran, run)
    elif "not-differentiable" in site.followed:
        message = f"{never_ran}: forward returned no floating-point tensor, and nothing else carries a gradient"
        yield Fault(function, "result-not-differentiable", site.line, message)
    elif "constant" in site.followed:
        cuts = [cut for cut in site.cuts if not works or _starves_a_parameter(cut, run)]
        yield from _cut_off(function, site, cuts, never_ran)
        if not works and not any(other.cuts or "differentiable" in other.followed for other in function.sites):
            message = f"{never_ran}: no input needed a gradient, although a backward pass followed"
            yield Fault(function, "no-input-needs-gradient", site.line, message)


def _unfed(function: Function, site: Site) -> Iterator[Fault]:
    if site.reached and site.unfed and not function.failed_backward_calls:
        names = [f"`{name}`" if name else "a parameter" for name in site.unfed]
        which = names[0] + f" and {len(names) - 1} more" * (len(names) > 1)
        message = f"`{function.name}` uses {which}, which the optimizer holds and which never got a gradient"
        yield Fault(
            function, "parameter-unfed", site.line, message, None, ("backward is defined", function.backward_at)
        )


def _starves_a_parameter(cut: Cut, run: Observations) -> bool:
    """Whether something that was meant to learn got no gradient, by this path or any other."""
    if run.has_optimizer:
        return cut.optimized > 0
    return cut.starved > 0 and (cut.of_leaf or cut.how == ".data")


def _cut_off(function: Function, site: Site, cuts: list[Cut], effect: str) -> Iterator[Fault]:
    """One fault for each line, however many arguments it cuts off."""
    for line, how in dict.fromkeys((cut.line, cut.how) for cut in cuts):
        numbers = sorted(cut.argument for cut in cuts if (cut.line, cut.how) == (line, how))
        which = f"argument {numbers[0]} was" if len(numbers) == 1 else f"arguments {', '.join(map(str, numbers))} were"
        message = f"{effect}: {which} cut off from the graph by `{how}`"
        if how != ".data":
            message += "; drop it unless the gradient is meant to stop here"
        related = None if line == site.line else (f"`{function.name}` is called", site.line)
        yield Fault(function, "input-cut-off", line, message, "GF106" if how == ".data" else None, related)


def _unused_result(function: Function, site: Site, never_ran: str, run: Observations) -> Fault:
    message = f"{never_ran}: the result never reached the loss"
    if site.result_cut:
        how, line = site.result_cut
        return Fault(function, "result-unused", site.line, message, None, (f"`{how}` takes it out of the graph", line))
    if run.runs_legacy and function.returns:
        message += "; it is an input or a view, and this PyTorch skips backward if such a result is edited in place"
        return Fault(function, "result-unused", site.line, message, "GF102" if function.returns == "input" else "GF103")
    return Fault(function, "result-unused", site.line, message)
