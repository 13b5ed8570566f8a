"""GF320."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.age import supports_older_than
from gradfix.analysis.graph import comes_from
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Project,
    Site,
    argument,
    assigned_value,
    called_name,
    last_name,
    per_round,
    visible_bindings,
)
from gradfix.codemods._spelling import is_in_code
from gradfix.codemods.libraries.tables.renamed import RENAMED_IN_NUMPY
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import rename
from gradfix.rewrite.renames import renamings

_SINCE = {"numpy.trapezoid": (2, 0), "numpy.lib.array_utils": (2, 0), "numpy.exceptions": (1, 25)}
_SCALAR_TYPES = {"int": "int_", "float": "float64", "complex": "complex128", "object": "object_", "str": "str_"}


@rule("GF320", "renamed-numpy-name", triggers=("numpy", "np."), turn=Turn.AFTER_FIXES)
def renamed_numpy_name(module: Module) -> Iterator[Diagnostic]:
    """A NumPy alias that was removed.

    `np.int`, `np.float`, `np.object` and `np.str` were the builtins, so `np.float` meant double precision. NumPy 2
    also dropped spellings such as `np.Inf`, `np.float_` and `np.product`. `np.bool` and `np.long` exist again and
    stay, as does code that already tries both names. The fix is unsafe if the project's requirements allow a NumPy
    that lacks the new name, or if a file sets the old one to another type.

    Before:

    ```python
    import numpy as np

    labels = np.zeros(10, dtype=np.int)
    best = np.Inf
    ```

    After:

    ```python
    import numpy as np

    labels = np.zeros(10, dtype=int)
    best = np.inf
    ```
    """
    for node, old, new, edits in renamings(module, RENAMED_IN_NUMPY):
        is_hidden = new in _SCALAR_TYPES and visible_bindings(module, new, node)
        if is_hidden and isinstance(node, ast.Attribute) and _is_dtype(module, node):
            new, edits = f"numpy.{_SCALAR_TYPES[new]}", rename(module, node, _SCALAR_TYPES[new])
        since = next((release for name, release in _SINCE.items() if new.startswith(name)), None)
        if since and supports_older_than(module, "numpy", since):
            release = "{}.{}".format(*since)
            yield Diagnostic(node, f"`{old}` was removed; require NumPy {release} to use `{new}`.", Fix.unsafe(edits))
        else:
            make = Fix.unsafe if _is_put_back(module.project, old, new) else Fix.safe
            yield Diagnostic(node, f"`{old}` was removed; use `{new}`.", make(edits))


@per_round()
def _is_put_back(project: Project, old: str, new: str) -> bool:
    """Whether a file gives NumPy the name again with another meaning, as in `np.float = np.float32`."""
    name = old.rpartition(".")[2]
    is_set = re.compile(rf"""\.{name}\s*=[^=]|["']{name}["']""").search
    values = [value for home in project.modules_mentioning(name, is_set) for value in _given_to_numpy(home, name)]
    alike = (new.rpartition(".")[2], f"{name}_", _SCALAR_TYPES.get(name))
    return any(value and last_name(value) not in alike for value in values)


def _given_to_numpy(module: Module, name: str) -> list[ast.AST | None]:
    stores = [store for store in module.stores(name) if qualified_name(module, store.value) == "numpy"]
    given: list[ast.AST | None] = [assigned_value(module, store) for store in stores]
    for owner, key, value in (call.args for call in module.calls("setattr") if len(call.args) == 3):
        if qualified_name(module, owner) != "numpy":
            continue
        if isinstance(key, ast.Constant):
            given += [value] * (key.value == name)
        elif is_in_code(module, name):
            # The key may be any string in the file. A loop that gives only builtins puts the old meanings back.
            given += [end.node for end in comes_from(Site(module, value)).ends if not _is_builtin(*end.site)]
    return given


def _is_builtin(module: Module, node: ast.AST) -> bool:
    named = argument(node, 0) if isinstance(node, ast.Call) and called_name(node) == "getattr" else node
    return named is not None and (qualified_name(module, named) or "").partition(".")[0] == "builtins"


def _is_dtype(module: Module, node: ast.AST) -> bool:
    holder = next(above for above in module.ancestors(node) if not isinstance(above, ast.IfExp))
    if isinstance(holder, ast.keyword):
        return holder.arg == "dtype"
    return isinstance(holder, ast.Call) and last_name(holder.func) == "astype"
