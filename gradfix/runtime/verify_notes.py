"""What `verify` adds to its verdict: what equal numbers do not vouch for, and hints about a difference."""

from collections.abc import Iterable, Iterator

from gradfix.runtime.comparison import Comparison, Difference
from gradfix.runtime.mirror import Mirror
from gradfix.runtime.observations import Function, Observations
from gradfix.runtime.wording import counted, refusals

_ALIGNED = {
    "batch-norm": "BatchNorm's scale started at random, and now starts at 1",
    "adam": "Adam added `eps` before its bias correction, and now adds it after",
}
_SWITCHED_OFF = {
    "recurrent-dropout": "the dropout inside recurrent layers",
    "augmentation": "torchvision's augmentation",
}


def about_runs(before: Observations, after: Observations) -> Iterator[str]:
    if "interrupted" in (before.ending, after.ending):
        yield "A run was interrupted; only the steps that both runs completed were compared."
    if changes := [text for name, text in _ALIGNED.items() if name in before.aligned]:
        yield f"PyTorch itself has changed: {'; '.join(changes)}. Both runs were given today's behaviour."
    if parts := [text for name, text in _SWITCHED_OFF.items() if name in before.aligned]:
        yield f"Releases draw differently for {' and '.join(parts)}, so both runs went without."
    yield from refusals(after if after.refused else before)


def blind_spots(comparison: Comparison, before: Observations, mirror: Mirror) -> Iterator[str]:
    """What equal numbers do not vouch for."""
    functions = [function for function in before.functions if not function.is_module]
    if forward_only := [function for function in functions if function.backward_at and not function.backward_calls]:
        yield f"Only the forward of {_listed(forward_only)} was compared: the script never ran the backward."
    paths = ((function, mirror.original(function.forward_at.path)) for function in functions if function.forward_at)
    if outside := [function for function, path in paths if not path.is_relative_to(mirror.project)]:
        yield f"Some Functions come from outside the project, so both runs used the same code for {_listed(outside)}."
    if largest := max(comparison.tolerance.excused, default=0):
        yield (
            f"Some tensors differ by up to {100 * largest:.2g}%. A disturbance of 0.001% in each layer moves them as "
            "far, so that counts as rounding; a fault of that size would not show in them."
        )
    if comparison.diverged:
        yield f"The loss of step {comparison.diverged} is NaN or infinite in both runs, which can hide any difference."
    if comparison.all_nan:
        step, leaf = comparison.all_nan
        yield f"The gradient of {leaf} in step {step} is all NaN in both runs, which can hide any difference."
    if comparison.failed_passes:
        passes = counted(comparison.failed_passes, "backward pass", "backward passes")
        yield f"In both runs, {passes} raised an error that the script caught."
    if before.passes_in_child:
        yield "The backward passes of child processes were not compared."


def _listed(functions: Iterable[Function]) -> str:
    return ", ".join(dict.fromkeys(f"`{function.name}`" for function in functions))


def about_difference(comparison: Comparison, difference: Difference, after: Observations) -> Iterator[str]:
    if difference.cause:
        yield difference.cause
    if after.failed and after.failure not in (difference.message or ""):
        yield f'Later, the script fails in the "after" run: {after.failure}'
    for function in after.functions:
        if function.name == difference.function and function.is_module:
            yield f"`{function.name}` is now an nn.Module, whose `backward` autograd never calls (GF107)."
        elif function.name == difference.function and any("direct" in site.kinds for site in function.sites):
            yield f"`{function.name}.forward` is now called directly, which skips its `backward` (GF109)."
    error = difference.mismatch
    if error and (
        error.relative_error < 10 * comparison.tolerance.rtol or error.error < 10 * comparison.tolerance.atol
    ):
        yield "The error is under ten times the tolerance, and rounding adds up over steps: see --rtol and --atol."
    if comparison.reused:
        yield (
            f"One legacy `{comparison.reused}` instance was called twice in this step. The calls shared its state, so "
            'the gradients of the "before" run may themselves be wrong.'
        )
