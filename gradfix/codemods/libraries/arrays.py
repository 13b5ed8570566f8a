"""GF284."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_caught, is_old, library_calls, spelled_names
from gradfix.analysis.gradients import is_tracked, paths_from, runs_untracked
from gradfix.analysis.graph import classes_of, members, origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, is_name, mentions_like
from gradfix.analysis.values import Dtype, Kind, rank_is_proved, uses_torch, values_of
from gradfix.codemods.libraries.forms import around, rewritten
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import replace

_PLOT = "matplotlib.pyplot.plot"
_OVER_LISTS = ("numpy.sum", "numpy.mean", "numpy.array", "numpy.asarray", _PLOT)


@rule("GF284", "array-conversion", triggers=("numpy", "pyplot"), turn=Turn.LATE)
def array_conversion(module: Module) -> Iterator[Diagnostic]:
    """NumPy no longer takes an array of one element for a number, nor a list of slices for a tuple.

    The first is reported in `float`, in `int` and in a store to one element, if the array is seen to have dimensions.

    Nor does NumPy take a list of tensors that need a gradient. `np.sum` and `np.mean` of such losses become sums that
    keep the graph, as they did, `plt.plot` gets them detached, and `np.array` is reported.

    Before:

    ```python
    import numpy as np

    noise = float(np.random.rand(1))
    corner = image[[slice(0, 8), slice(0, 8)]]
    ```

    After:

    ```python
    import numpy as np

    noise = float(np.random.rand(1).item())
    corner = image[tuple([slice(0, 8), slice(0, 8)])]
    ```

    The tuple is an unsafe fix for an instance of the project's own class, which may want the list.
    """
    for call, name in library_calls(module, _OVER_LISTS) if uses_torch(module.project) else ():
        for given in call.args if name == _PLOT else call.args[:1]:
            if (items := _tracked_items(module, given)) and not is_caught(module, call):
                message = f"`{module.brief(given)}` holds tensors that need a gradient, which NumPy now refuses."
                yield Diagnostic(given, message, _without_numpy(module, call, name, given, items))
    if "numpy" not in spelled_names(module):
        return
    for number in _used_as_numbers(module):
        values = values_of(module, number)
        if values.certainly(Kind.ARRAY) and values.rank and not is_caught(module, number):
            fix = (Fix.safe if rank_is_proved(module, number) else Fix.unsafe)(
                around(module, "lambda x: x.item()", number)
            )
            yield Diagnostic(number, "NumPy now takes only an array without dimensions for a number.", fix)
    for subscript in module.nodes(ast.Subscript) if module.calls("slice") else ():
        if isinstance(subscript.slice, ast.Name | ast.List) and _lists_slices(Site(module, subscript.slice)):
            make = Fix.unsafe if classes_of(Site(module, subscript.value)) else Fix.safe
            fix = make(around(module, "lambda x: tuple(x)", subscript.slice))
            yield Diagnostic(subscript.slice, "NumPy now needs a tuple of slices as an index, and not a list.", fix)


def _tracked_items(module: Module, given: ast.expr) -> list[Site]:
    if not any(isinstance(node, ast.List | ast.ListComp) for _, node in origins(Site(module, given))):
        return []
    items = members(Site(module, given))
    if not all(values_of(*item).certainly(Kind.TENSOR) for item in items):
        return []
    return items if any(is_tracked(*item) and _is_trained(item) for item in items) else []


def _is_trained(tensor: Site) -> bool:
    """A caller may have switched grad mode off, unless this is an old script's own code or is differentiated."""
    module, node = tensor
    if isinstance(node, ast.expr) and any(module.method_call(use, "detach_") for use in mentions_like(module, node)):
        return False
    is_script = is_old(tensor.module) and not tensor.module.function_of(tensor.node)
    is_on = is_script or paths_from(origins(tensor)[0]).backward_calls
    return bool(is_on) and not runs_untracked(*tensor)


def _without_numpy(module: Module, call: ast.Call, name: str, given: ast.expr, items: list[Site]) -> Fix:
    if name == _PLOT:
        return Fix.safe(replace(module, given, "[value.detach() for value in {}]", given))
    are_numbers = all(value.has_one_element for item in items for value in values_of(*item).each)
    if not are_numbers or len(call.args) + len(call.keywords) > 1 or not isinstance(call.func, ast.Attribute):
        return MANUAL
    if name == "numpy.sum":
        return Fix.safe(rewritten(module, "lambda a: sum(a)", call))
    return Fix.safe(rewritten(module, "lambda a: torch.stack(a).mean()", call)) if name == "numpy.mean" else MANUAL


def _used_as_numbers(module: Module) -> Iterator[ast.expr]:
    """Only what comes straight from NumPy is asked about, since these places are many."""
    for call in module.calls("float", "int"):
        if len(call.args) == 1 and isinstance(call.func, ast.Name) and _is_from_numpy(module, call.args[0]):
            yield call.args[0]
    for statement in module.nodes(ast.Assign):
        target = statement.targets[0]
        if (
            isinstance(target, ast.Subscript)
            and len(statement.targets) == 1
            and _is_from_numpy(module, statement.value)
        ):
            yield from [statement.value] if _is_one_place(module, target) else []


def _is_from_numpy(module: Module, node: ast.expr) -> bool:
    sources = origins(Site(module, node)) if isinstance(node, ast.Name) else [Site(module, node)]
    calls = [(where, source.func) for where, source in sources if isinstance(source, ast.Call)]
    return any((qualified_name(*callee) or "").startswith("numpy.") for callee in calls)


def _is_one_place(module: Module, target: ast.Subscript) -> bool:
    indices = target.slice.elts if isinstance(target.slice, ast.Tuple) else [target.slice]
    array = values_of(module, target.value)
    if not array.certainly(Kind.ARRAY) or array.dtype is None or array.rank != len(indices):
        return False
    given = [values_of(module, index) for index in indices]
    is_whole = all(index.certainly(Kind.NUMBER) and index.dtype is Dtype.INTEGER for index in given)
    return is_whole and rank_is_proved(module, target.value)


def _lists_slices(index: Site) -> bool:
    def is_such_list(node: ast.AST) -> bool:
        if isinstance(node, ast.BinOp):
            return is_such_list(node.left) or is_such_list(node.right)
        items = [node.elt] if isinstance(node, ast.ListComp) else node.elts if isinstance(node, ast.List) else []
        return any(isinstance(item, ast.Call) and is_name(item.func, "slice") for item in items)

    return all(is_such_list(node) for _, node in origins(index))
