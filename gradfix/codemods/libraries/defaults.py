"""GF283."""

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gradfix.analysis.age import Callee, Release, age_before, function_calls, method_calls_on
from gradfix.analysis.graph import destinations, origins, reads_of
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking, last_name
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import values_of
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import Operand, replace, string
from gradfix.rewrite.lists import add_arguments, named, with_arguments
from gradfix.rewrite.renames import spelled

_WRITING = words("create_dataset create_group require_dataset require_group")
_NOT_POSITIVE = words("zeros zeros_like randn randn_like")


def _is_written(module: Module, call: ast.Call) -> bool:
    item = module.parent(call)
    target = item.optional_vars if isinstance(item, ast.withitem) else None
    reads = reads_of(Site(module, target)) or () if target else destinations(Site(module, call))
    return any(
        where.attribute_of(use) in _WRITING or isinstance(getattr(where.parent(use), "ctx", None), ast.Store)
        for where, use in reads
    )


def _is_scored(module: Module, call: ast.Call) -> bool:
    return any(where.attribute_of(use) == "log_prob" for where, use in destinations(Site(module, call), True))


def _may_lack_scale(module: Module, call: ast.Call) -> bool:
    scale = argument(call, 1, "scale")
    sources = [node for _, node in origins(Site(module, scale), True)] if scale else []
    return any(
        last_name(node.func) in _NOT_POSITIVE if isinstance(node, ast.Call) else getattr(node, "value", None) == 0
        for node in sources
    )


def _scales_by_fraction(module: Module, call: ast.Call) -> bool:
    factor = getattr(argument(call, 2, "scale_factor"), "value", None)
    return isinstance(factor, float) and not factor.is_integer()


def _is_curved(module: Module, call: ast.Call) -> bool:
    return getattr(argument(call, 1, "kernel"), "value", None) not in ("linear", "precomputed")


class _Default(NamedTuple):
    """`since` is the first PyTorch with the new default. `old` is a literal, a string in quotes, or a full name."""

    position: int | None
    keyword: str
    old: str
    since: Release
    today: str
    matters: Callable[[Module, ast.Call], bool] | None = None


def _for(owner: str, names: str, default: _Default) -> dict[str, _Default]:
    return {f"{owner}.{name}": default for name in names.split()}


_F, _LAWS = "torch.nn.functional", "torch.distributions"
_KEEPS = _Default(None, "keepdim", "True", (0, 4), "drops the last dimension, which changes how its result broadcasts")
_UNCHECKED = _Default(None, "validate_args", "False", (1, 8), "raises on a value outside its support")
_AVERAGE = _Default(2, "average_method", "'geometric'", (1, 4), "takes the arithmetic mean")
DEFAULTS = {
    **_for(
        _F, "dropout dropout2d dropout3d", _Default(2, "training", "False", (1, 0), "drops values, in evaluation too")
    ),
    f"{_F}.pairwise_distance": _KEEPS._replace(position=4),
    "torch.nn.PairwiseDistance": _KEEPS._replace(position=2),
    f"{_F}.interpolate": _Default(
        5, "recompute_scale_factor", "True", (1, 6), "samples other points for a fractional scale", _scales_by_fraction
    ),
    **_for(_LAWS, "Bernoulli Uniform", _UNCHECKED._replace(position=2, matters=_is_scored)),
    f"{_LAWS}.Normal": _UNCHECKED._replace(
        position=2, today="refuses a scale that is not positive", matters=_may_lack_scale
    ),
    "PIL.Image.Image.resize": _Default(
        1, "resample", "PIL.Image.NEAREST", (1, 4), "uses the bicubic filter, which blends labels"
    ),
    "h5py.File": _Default(1, "mode", "'a'", (1, 7), "opens the file only for reading", _is_written),
    "sklearn.cluster.KMeans": _Default(2, "n_init", "10", (1, 7), "makes one attempt"),
    "sklearn.metrics.normalized_mutual_info_score": _AVERAGE,
    "sklearn.metrics.cluster.normalized_mutual_info_score": _AVERAGE,
    "sklearn.metrics.adjusted_mutual_info_score": _AVERAGE._replace(old="'max'"),
    "scipy.stats.mode": _Default(3, "keepdims", "True", (1, 7), "drops the axis"),
    "sklearn.svm.SVC": _Default(3, "gamma", "'auto'", (1, 4), "scales the kernel by the data's variance", _is_curved),
    "sklearn.ensemble.RandomForestClassifier": _Default(0, "n_estimators", "10", (1, 4), "grows 100 trees"),
    "pandas.get_dummies": _Default(7, "dtype", "'uint8'", (1, 7), "gives booleans"),
}
_COMPLEX_RESULTS = (1, 7)
_BROADCASTING = (0, 2)


@rule("GF283", "changed-default")
def changed_default(module: Module) -> Iterator[Diagnostic]:
    """A call relies on a default that has changed since the code was written.

    | call | the old default | in code before PyTorch |
    | --- | --- | --- |
    | `pairwise_distance`, `PairwiseDistance` | `keepdim=True` | 0.4 |
    | `F.dropout`, `dropout2d`, `dropout3d` | `training=False`, so nothing was dropped | 1.0 |
    | Pillow's `resize` | `NEAREST` | 1.4 |
    | scikit-learn's mutual information scores | the geometric mean, or the maximum | 1.4 |
    | `SVC`, `RandomForestClassifier` | `gamma="auto"`, `n_estimators=10` | 1.4 |
    | `interpolate` by a fraction | `recompute_scale_factor=True` | 1.6 |
    | `torch.stft` | real and imaginary parts on a last axis | 1.7 |
    | `h5py.File` that is written to | mode `a` | 1.7 |
    | `KMeans`, `scipy.stats.mode`, `pd.get_dummies` | `n_init=10`, `keepdims=True`, `dtype="uint8"` | 1.7 |
    | `Bernoulli` or `Uniform` with `log_prob`; `Normal` with a scale that may be 0 | `validate_args=False` | 1.8 |

    The fix spells the old default out. It is safe if a flag or a pin states the age. The other libraries are taken to
    be as old as the project's PyTorch. `pairwise_distance` on more than two dimensions is reported. In a
    `functools.partial` the fix is unsafe. So is `keepdim` in code from before 0.2, where a column and a vector were
    paired, and not broadcast to a matrix.

    Before, with `--from-torch 0.3`:

    ```python
    import torch.nn.functional as F

    distance = F.pairwise_distance(left, right)
    ```

    After:

    ```python
    import torch.nn.functional as F

    distance = F.pairwise_distance(left, right, keepdim=True)
    ```
    """
    if not age_before(module, max(default.since for default in DEFAULTS.values())):
        return
    calls = (*function_calls(module, DEFAULTS), *method_calls_on(module, ["PIL.Image.Image.resize"]))
    for call, callee in (*calls, *_partial_calls(module)):
        default = DEFAULTS[callee.name]
        age = age_before(module, default.since)
        if not age or has_unpacking(call) or argument(call, default.position, default.keyword):
            continue
        if not default.matters or default.matters(module, call):
            edits = add_arguments(module, call, named(module, default.keyword, _old_value(module, default.old, call)))
            message = f"Without `{default.keyword}`, `{callee.name.rpartition('.')[2]}` now {default.today}."
            may_broadcast = default.keyword == "keepdim" and age.release < _BROADCASTING
            # Whoever calls a partial may pass the argument by its position.
            is_safe = age.is_stated and (call, callee) in calls and not may_broadcast
            fix = Fix.safe(edits) if is_safe else Fix.unsafe(edits)
            yield Diagnostic(call, age.explain(message), fix, age.note)
    for call, _ in function_calls(module, [f"{_F}.pairwise_distance"]):
        if call.args and (values_of(module, call.args[0]).rank or 0) > 2 and (age := age_before(module, (1, 7))):
            yield Diagnostic(call, age.explain("`pairwise_distance` now reduces the last axis, and not the second."))
    for call, _ in function_calls(module, ["torch.stft"]):
        age = age_before(module, _COMPLEX_RESULTS)
        if age and not has_unpacking(call) and not argument(call, 9, "return_complex"):
            spectrum = with_arguments(module, call, named(module, "return_complex", "True"))
            edits = replace(module, call, "{}({})", spelled(module, "torch.view_as_real", call), spectrum)
            # The parameters were others until 0.4.1.
            fix = Fix.safe(edits) if age.release >= (1, 0) else Fix.unsafe(edits)
            yield Diagnostic(call, "`stft` now needs `return_complex` for a real signal.", fix)


def _partial_calls(module: Module) -> Iterator[tuple[ast.Call, Callee]]:
    for call, _ in function_calls(module, ["functools.partial"]):
        if len(call.args) == 1 and (name := qualified_name(module, call.args[0]) or "") in DEFAULTS:
            yield call, Callee(name)


def _old_value(module: Module, old: str, at: ast.AST) -> Operand:
    if old.startswith("'"):
        return string(module, old.strip("'"), at)
    return spelled(module, old, at) if "." in old else old
