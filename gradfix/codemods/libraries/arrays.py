"""GF284."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_caught, spelled_names
from gradfix.analysis.graph import origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, is_name
from gradfix.analysis.values import Dtype, Kind, rank_is_proved, values_of
from gradfix.codemods.libraries.forms import around
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix


@rule("GF284", "array-conversion", triggers=("numpy",), turn=Turn.LATE)
def array_conversion(module: Module) -> Iterator[Diagnostic]:
    """NumPy no longer takes an array of one element for a number, nor a list of slices for a tuple.

    The first is reported in `float`, in `int` and in a store to one element, if the array is seen to have dimensions.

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
    """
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
            fix = Fix.safe(around(module, "lambda x: tuple(x)", subscript.slice))
            yield Diagnostic(subscript.slice, "NumPy now needs a tuple of slices as an index, and not a list.", fix)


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
