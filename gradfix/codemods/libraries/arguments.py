"""GF282."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.age import (
    Callee,
    function_calls,
    is_caught,
    library_calls,
    library_classes,
    method_calls_on,
)
from gradfix.analysis.graph import callees, classes_of, destinations
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    integer,
)
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.libraries.checks import CHECKS
from gradfix.codemods.libraries.refusals import float_pair
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace, string
from gradfix.rewrite.lists import set_arguments

_CALLEES = {name for check in CHECKS for name in check.places}
_ADAMS = ("torch.optim.Adam", "torch.optim.AdamW")
_METHODS = {name for name in _CALLEES if name.startswith(("PIL.", "matplotlib.figure.", "matplotlib.axes."))}


@rule("GF282", "refused-argument", turn=Turn.LATE)
def refused_argument(module: Module) -> Iterator[Diagnostic]:
    """A library now refuses a value that it used to accept.

    | call | refused | fix |
    | --- | --- | --- |
    | `linspace`, `random.randint`, `plt.subplot` | a float as a count | `int(...)` |
    | `np.stack` and its like | a generator, a `map`, a dictionary's values | `list(...)` |
    | `np.sum` | a generator | the builtin |
    | `subplot` | `"211"` | `211` |
    | `Adam` | an integer in `betas` | a float |
    | `pack_padded_sequence` | lengths on the GPU | `.cpu()` |
    | `Conv1d` | a kernel of two dimensions | `Conv2d` |
    | `np.array` | a ragged literal; a number out of range; `copy=False` | `dtype=object`; `astype`; `asarray` |
    | `KFold` | `random_state` without `shuffle` | dropped |
    | `open`, `plt.style.use`, NumPy's `dtype` | `"rU"`, `"seaborn"`, `"Float32"` | today's spelling |
    | `imshow`, `SGDClassifier`, `pd.set_option` and others | `"low"`, `"log"`, `"precision"` | today's spelling |
    | `LogisticRegression` | an `l1` penalty with no solver | `liblinear`, the old default |
    | `random.seed` | a date, a tuple or NumPy's integer | `hash(...)` or `int(...)` |
    | `nll_loss`, `cross_entropy` | a column of classes | `squeeze(1)` |
    | `uniform_` | the upper bound first | swapped (unsafe) |
    | `inception_v3` | `aux_logits=False` with weights | none |
    | `Module.train` | `0` or `1` | `False` or `True` |
    | `set_adjustable` | `"box-forced"` | `"box"` |
    | `Image.resize` | a transform's `interpolation` | Pillow's number for it |
    | torchvision's `ResNet` | a block with four parameters | none |
    | `clip_grad_norm_` | its result in JSON or `round` | `.item()` |
    | `ColorJitter.get_params` | calling its result | none |

    Before:

    ```python
    import torch

    optimizer = torch.optim.Adam(weights, 1e-4, betas=(0, 0.9))
    ```

    After:

    ```python
    import torch

    optimizer = torch.optim.Adam(weights, 1e-4, betas=(0.0, 0.9))
    ```
    """
    opened = [(call, Callee(name)) for call, name in library_calls(module, ["builtins.open"])]
    for call, callee in (*function_calls(module, _CALLEES), *method_calls_on(module, _METHODS), *opened):
        for check in CHECKS:
            for place in check.places.get(callee.name, ()):
                at = (None, place) if isinstance(place, str) else (place + callee.explicit_self, None)
                fix = (given := argument(call, *at)) and check.fix(module, call, given)
                if given and fix and not is_caught(module, call):
                    yield Diagnostic(given, f"`{callee.name.rpartition('.')[2]}` {check.problem}.", fix)
    for pair in module.nodes(ast.keyword) if "betas" in module.text else ():
        taker = module.call_taking(pair.value) if pair.arg == "betas" else None
        if taker and _is_for_adam(module, taker) and (fix := float_pair(module, taker, pair.value)):
            yield Diagnostic(pair.value, "`Adam` now needs both `betas` to be floats.", fix)
    for call in module.calls("train"):
        mode = argument(call, 0, "mode")
        if mode and integer(mode) in (0, 1) and _runs_modules_train(module, call):
            fix = Fix.safe(replace(module, mode, str(bool(integer(mode)))))
            yield Diagnostic(mode, "`Module.train` now needs `True` or `False`.", fix)
    for call in module.calls("uniform_"):
        bounds = [number for item in call.args[-2:] if (number := _number(item)) is not None]
        if len(bounds) == 2 and bounds[0] > bounds[1]:
            fix = Fix.unsafe(set_arguments(module, call, [*call.args[:-2], *call.args[:-3:-1], *call.keywords]))
            yield Diagnostic(call, "`uniform_` now needs the lower bound first; swapped, it draws other numbers.", fix)
    for constant in module.nodes(ast.Constant) if "box-forced" in module.text else ():
        if constant.value == "box-forced" and module.call_taking(constant):
            fix = Fix.safe(replace(module, constant, "{}", string(module, "box", constant)))
            yield Diagnostic(constant, "Matplotlib no longer knows `box-forced`; `box` now does the same.", fix)


def _is_for_adam(module: Module, call: ast.Call) -> bool:
    """Whether the keywords reach the optimizer through `partial`, a dictionary, or a class that is looked up."""
    match qualified_name(module, call.func):
        case "functools.partial":
            return any(qualified_name(module, first) in _ADAMS for first in call.args[:1])
        case "builtins.dict":
            takers = [(home, home.call_taking(use)) for home, use in destinations(Site(module, call))]
            return any(taker and qualified_name(home, taker.func) in _ADAMS for home, taker in takers)
        case None if not classes_of(Site(module, call)):
            return not library_classes(Site(module, call)).isdisjoint({"torch.optim.*", *_ADAMS})
    return False


def _number(node: ast.expr) -> float | None:
    return float(ast.unparse(node)) if re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", ast.unparse(node)) else None


def _runs_modules_train(module: Module, call: ast.Call) -> bool:
    is_module = isinstance(call.func, ast.Attribute) and values_of(module, call.func.value).certainly(Kind.MODULE)
    return is_module and not callees(module, call)
