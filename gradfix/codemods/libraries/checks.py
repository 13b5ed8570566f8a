"""For GF282: which argument of which call each function of `refusals` is asked about."""

import ast
import re
from collections.abc import Callable
from typing import NamedTuple

from gradfix.analysis.syntax import (
    Module,
)
from gradfix.codemods.libraries import refusals
from gradfix.model import Fix


class _Check(NamedTuple):
    """`places` gives, for each function or method, the positions and keywords of the arguments to look at."""

    problem: str
    fix: Callable[[Module, ast.Call, ast.expr], Fix | None]
    places: dict[str, tuple[int | str, ...]]


def _at(owner: str, names: str, *places: int | str) -> dict[str, tuple[int | str, ...]]:
    return {f"{owner}.{name}": places for name in names.split()}


def _respelled(places: dict[str, tuple[int | str, ...]], names: dict[object, object]) -> _Check:
    return _Check("now spells this value in another way", refusals.renamed(names), places)


def _plotting(names: str, *places: int | str) -> dict[str, tuple[int | str, ...]]:
    return _at("matplotlib.pyplot", names, *places) | _at("matplotlib.axes.Axes", names, *places)


_DISPLAY_OPTIONS = ("precision", "max_rows", "max_columns")
CHECKS = (
    _respelled(_plotting("imshow", "origin"), {"low": "lower", "bottom": "lower"}),
    _respelled(_plotting("axis", 0), {"normal": "auto"}),
    _respelled(_plotting("scatter", "c", "color", "edgecolor", "edgecolors", "facecolors"), {"": "none"}),
    _respelled(_at("sklearn.linear_model", "SGDClassifier", 0, "loss"), {"log": "log_loss"}),
    _respelled(_at("sklearn.cluster", "KMeans", "algorithm"), {"full": "lloyd", "auto": "lloyd"}),
    _respelled(_at("sklearn.ensemble", "RandomForestClassifier", "max_features"), {"auto": "sqrt"}),
    _respelled(_at("torchvision.models", "SqueezeNet squeezenet.SqueezeNet", 0, "version"), {1.0: "1_0", 1.1: "1_1"}),
    _respelled(_at("pandas", "set_option", 0), {name: f"display.{name}" for name in _DISPLAY_OPTIONS}),
    _respelled(_at("pandas", "date_range", "freq"), {"H": "h", "T": "min", "S": "s", "M": "ME"}),
    _Check(
        "now needs a solver for an `l1` penalty",
        refusals.old_solver,
        _at("sklearn.linear_model", "LogisticRegression", 0, "penalty"),
    ),
    _Check(
        "now needs a number, and not its digits",
        refusals.digits,
        _at("matplotlib.pyplot", "subplot", 0) | _at("matplotlib.figure.Figure", "add_subplot", 0),
    ),
    _Check("no longer hands a generator to the builtin", refusals.generator, _at("numpy", "sum", 0)),
    _Check(
        "no longer takes the mode `U`",
        refusals.text(lambda mode: mode.replace("U", "" if "r" in mode else "r")),
        _at("builtins", "open", 1, "mode") | _at("io", "open", 1, "mode") | _at("codecs", "open", 1, "mode"),
    ),
    _Check(
        "no longer knows this style",
        refusals.text(lambda name: re.sub("^seaborn(?!-v0_8)", "seaborn-v0_8", name)),
        _at("matplotlib.style", "use context", 0) | _at("matplotlib.pyplot.style", "use context", 0),
    ),
    _Check(
        "no longer knows type names with a capital",
        refusals.text(lambda name: name.lower() if re.fullmatch(r"(U?Int|Float)\d+", name) else name),
        _at("numpy", "array asarray zeros ones empty", 1, "dtype") | _at("numpy", "dtype", 0),
    ),
    _Check(
        "now returns a tensor, which neither JSON nor `round` takes",
        refusals.norm_as_number,
        _at("torch.nn.utils", "clip_grad_norm_", 0, "parameters"),
    ),
    _Check("no longer hashes a seed of another type", refusals.any_seed, _at("random", "seed", 0)),
    _Check(
        "no longer takes a column of classes",
        refusals.column_of_classes,
        _at("torch.nn.functional", "nll_loss cross_entropy", 1, "target"),
    ),
    _Check(
        "now refuses `aux_logits=False` with pretrained weights; set the attribute afterwards",
        refusals.loaded_without_aux,
        _at("torchvision.models", "inception_v3", "aux_logits"),
    ),
    _Check(
        "now refuses a float here, even a whole one",
        refusals.whole_number,
        _at("torch", "linspace logspace", 2, "steps")
        | _at("numpy", "linspace logspace", 2, "num")
        | _at("random", "randint randrange", 0, 1, 2)
        | _at("math", "factorial", 0)
        | _at("matplotlib.pyplot", "subplot subplots", 0, 1, "nrows", "ncols")
        | _at("matplotlib.figure.Figure", "add_subplot", 0, 1, 2),
    ),
    _Check(
        "now needs a list or a tuple", refusals.sequence, _at("numpy", "stack vstack hstack dstack column_stack", 0)
    ),
    _Check(
        "now needs both `betas` to be floats",
        refusals.float_pair,
        _at("torch.optim", "Adam AdamW", 2, "betas"),
    ),
    _Check(
        "now needs the lengths on the CPU",
        refusals.on_host,
        _at("torch.nn.utils.rnn", "pack_padded_sequence", 1, "lengths"),
    ),
    _Check(
        "no longer takes a kernel of two dimensions", refusals.flat_kernel, _at("torch.nn", "Conv1d", 2, "kernel_size")
    ),
    _Check(
        "now refuses rows of different lengths",
        refusals.ragged,
        _at("numpy", "array asarray random.permutation random.choice", 0),
    ),
    _Check(
        "now refuses a number that is out of range for the type", refusals.wrapping, _at("numpy", "array", 1, "dtype")
    ),
    _Check("with `copy=False` now raises where it has to copy", refusals.no_copy, _at("numpy", "array", "copy")),
    _Check(
        "now refuses a `random_state` that has no effect without `shuffle`",
        refusals.unused_seed,
        _at("sklearn.model_selection", "KFold StratifiedKFold", "random_state"),
    ),
    _Check(
        "now passes its block `groups`, `base_width`, `dilation` and `norm_layer` too",
        refusals.short_block,
        _at("torchvision.models", "ResNet", 0, "block"),
    ),
    _Check(
        "now returns an order and four factors, and not a transform",
        refusals.called_result,
        _at("torchvision.transforms.ColorJitter", "get_params", 0, "brightness"),
    ),
    _Check(
        "refuses the `InterpolationMode` that a transform now holds",
        refusals.pillow_filter,
        _at("PIL.Image.Image", "resize rotate", 1, "resample"),
    ),
)
