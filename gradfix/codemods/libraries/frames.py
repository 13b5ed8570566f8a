"""GF293."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import library_classes
from gradfix.analysis.graph import destinations, origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, integer, is_target, keyword, last_name
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import call_method, replace

_FRAME, _SERIES = "pandas.DataFrame", "pandas.Series"


@rule("GF293", "pandas-indexing", triggers=("pandas",), turn=Turn.LATE)
def pandas_indexing(module: Module) -> Iterator[Diagnostic]:
    """Code relies on a way of indexing or writing that pandas 3 has dropped.

    | old code | today | fix |
    | --- | --- | --- |
    | `frame.iloc[i][0]`, where the columns have names | `KeyError` | `.iloc[0]` |
    | `frame["a"][i] = value` | no effect | `frame.loc[i, "a"] = value` (unsafe) |
    | a store into `frame.values` | the array is read-only | a copy, so the frame no longer changes (unsafe) |

    Before:

    ```python
    import pandas as pd

    path = pd.read_csv("images.csv").iloc[index][0]
    ```

    After:

    ```python
    import pandas as pd

    path = pd.read_csv("images.csv").iloc[index].iloc[0]
    ```
    """
    for item in module.nodes(ast.Subscript):
        inner = item.value
        if isinstance(item.ctx, ast.Load):
            if integer(item.slice) is not None and isinstance(inner, ast.Name | ast.Subscript):
                rows = origins(Site(module, inner))
                if rows and all(map(_is_row_with_names, rows)):
                    fix = Fix.safe(replace(module, item, "{}.iloc[{}]", inner, item.slice))
                    yield Diagnostic(item, "A number no longer selects by position in a row with names.", fix)
        elif isinstance(item.ctx, ast.Store) and isinstance(inner, ast.Subscript):
            is_column = isinstance(getattr(inner.slice, "value", None), str)
            if is_column and library_classes(Site(module, inner.value)) == {_FRAME}:
                is_plain = not isinstance(item.slice, ast.Slice | ast.Tuple)
                edits = (
                    replace(module, item, "{}.loc[{}, {}]", inner.value, item.slice, inner.slice) if is_plain else []
                )
                message = "An assignment through two subscripts no longer reaches the frame."
                yield Diagnostic(item, message, Fix.unsafe(edits)) if edits else Diagnostic(item, message)
    for array in module.attributes("values"):
        is_of_table = not module.call_of(array) and library_classes(Site(module, array.value)) & {_FRAME, _SERIES}
        if is_of_table and any(_is_written(*use) for use in destinations(Site(module, array))):
            fix = Fix.unsafe(call_method(module, array, "copy"))
            yield Diagnostic(array, "The array from `values` is now read-only; copy it.", fix)


def _is_written(module: Module, use: ast.AST) -> bool:
    parent = module.parent(use)
    if isinstance(parent, ast.Subscript):
        return parent.value is use and isinstance(parent.ctx, ast.Store)
    call = module.call_taking(use)
    return call is not None and qualified_name(module, call.func) == "numpy.random.shuffle"


def _is_row_with_names(row: Site) -> bool:
    module, node = row
    if not (isinstance(node, ast.Subscript) and isinstance(node.value, ast.Attribute)):
        return False
    if node.value.attr != "iloc" or isinstance(node.slice, ast.Slice | ast.Tuple | ast.List):
        return False
    if values_of(module, node.slice).seen_as(Kind.SEQUENCE, Kind.ARRAY):
        return False
    frames = origins(Site(module, node.value.value), True)
    return bool(frames) and all(_has_named_columns(*frame) for frame in frames)


def _has_named_columns(module: Module, frame: ast.AST) -> bool:
    if not isinstance(frame, ast.Call) or keyword(frame, "columns") or any(not given.arg for given in frame.keywords):
        return False
    uses = [where.parent(use) for where, use in destinations(Site(module, frame))]
    if any(last_name(member) == "rename" or (last_name(member) == "columns" and is_target(member)) for member in uses):
        return False
    if any(is_target(item) and integer(getattr(item, "slice", None)) is not None for item in uses):
        return False
    if qualified_name(module, frame.func) in ("pandas.read_csv", "pandas.read_table"):
        header, names = argument(frame, None, "header"), keyword(frame, "names")
        return not names and (not header or integer(header) is not None)
    data = argument(frame, 0, "data")
    is_named = isinstance(data, ast.Dict) and all(isinstance(getattr(key, "value", None), str) for key in data.keys)
    return is_named and qualified_name(module, frame.func) == _FRAME
