"""GF209. The default of `align_corners` changed from true to false."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from gradfix.analysis.age import Age, Release, age_before, is_as_written, library_calls
from gradfix.analysis.graph import origins
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking, is_none, last_name
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.rewrite.code import replace
from gradfix.rewrite.lists import add_arguments, named


class _Sampler(NamedTuple):
    changed_in: Release
    position: int
    mode_position: int | None = None


_SAMPLERS = {
    "torch.nn.functional.grid_sample": _Sampler((1, 4), 4),
    "torch.nn.functional.affine_grid": _Sampler((1, 4), 2),
    "torch.nn.functional.upsample": _Sampler((0, 4), 4, 3),
    "torch.nn.functional.interpolate": _Sampler((0, 4), 4, 3),
    "torch.nn.Upsample": _Sampler((0, 4), 3, 2),
    "torch.nn.modules.Upsample": _Sampler((0, 4), 3, 2),
    "torch.nn.modules.upsampling.Upsample": _Sampler((0, 4), 3, 2),
}
_LINEAR_MODES = frozenset({"linear", "bilinear", "trilinear"})


@rule("GF209", "align-corners", triggers=("grid_sample", "affine_grid", "psample", "interpolate"))
def align_corners(module: Module) -> Iterator[Diagnostic]:
    """Sampling or upsampling that relies on the old default of `align_corners`.

    `grid_sample` and `affine_grid` aligned corners up to PyTorch 1.3, and linear, bilinear and trilinear upsampling
    did up to 0.3. The same call gives different numbers today.

    Before, with `--from-torch 1.1`:

    ```python
    import torch.nn.functional as F

    def warp(image, grid):
        return F.grid_sample(image, grid)
    ```

    After:

    ```python
    import torch.nn.functional as F

    def warp(image, grid):
        return F.grid_sample(image, grid, align_corners=True)
    ```

    The call is fixed if the code is known to be for a release with the old default, and reported if only old idioms
    suggest one. Modern code and nearest-neighbour upsampling are left alone.
    """
    for call, name in library_calls(module, _SAMPLERS):
        sampler = _SAMPLERS[name]
        given = argument(call, sampler.position, "align_corners")
        if (given and not is_none(given)) or (age := age_before(module, sampler.changed_in)) is None:
            continue
        modes = _modes(module, call, sampler)
        if modes & {None, *_LINEAR_MODES} and (age.is_stated or not _is_new_call(module, call)):
            yield _diagnose(module, call, given, age, sampler, modes <= _LINEAR_MODES and not has_unpacking(call))


def _modes(module: Module, call: ast.Call, sampler: _Sampler) -> set[object]:
    """The modes that the call may use, with None for one that is out of sight."""
    if sampler.mode_position is None:
        return {"bilinear"}
    mode = argument(call, sampler.mode_position, "mode")
    sources = [source.node for source in origins(Site(module, mode), True)] if mode else []
    return {source.value if isinstance(source, ast.Constant) else None for source in sources}


def _is_new_call(module: Module, call: ast.Call) -> bool:
    """`interpolate` is younger than the change, unless it is an `upsample` that this run renamed."""
    return last_name(call.func) == "interpolate" and is_as_written(module, call.func)


def _diagnose(
    module: Module, call: ast.Call, given: ast.expr | None, age: Age, sampler: _Sampler, is_linear: bool
) -> Diagnostic:
    release = "{}.{}".format(*sampler.changed_in)
    message = f"`{module.brief(call.func)}` aligned corners before PyTorch {release}, and gives other numbers today."
    if not is_linear:
        return Diagnostic(call, f"{message} Pass `align_corners=True` where the mode is linear.", note=age.note)
    edits = (
        replace(module, given, "True") if given else add_arguments(module, call, named(module, "align_corners", "True"))
    )
    return Diagnostic(call, age.explain(message), age.fix(edits), age.note)
