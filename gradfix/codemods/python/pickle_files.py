"""GF312."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import library_calls, python3_failure_fix
from gradfix.analysis.graph import origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.rewrite.code import replace, string
from gradfix.rewrite.lists import add_arguments

_FILE_POSITION = {"pickle.load": 0, "pickle.dump": 1, "pickle.Unpickler": 0, "pickle.Pickler": 0}

_OPEN = ("builtins.open", "io.open")


@rule("GF312", "pickle-text-file", triggers=("pickle",), turn=Turn.AFTER_FIXES)
def pickle_text_file(module: Module) -> Iterator[Diagnostic]:
    """A pickle is read from or written to a file in text mode, which Python 3 refuses.

    The file is opened in binary mode instead. GF331 covers pickles of NumPy arrays that Python 2 wrote.

    Before:

    ```python
    import pickle

    with open("vocabulary.pkl") as source:
        words = pickle.load(source)
    ```

    After:

    ```python
    import pickle

    with open("vocabulary.pkl", "rb") as source:
        words = pickle.load(source)
    ```
    """
    files = [argument(call, _FILE_POSITION[name], "file") for call, name in library_calls(module, _FILE_POSITION)]
    for call in dict.fromkeys(call for file in files if file for call in _openings(module, file)):
        mode = argument(call, 1, "mode")
        if not mode:
            edits = add_arguments(module, call, string(module, "rb", call))
        elif isinstance(mode, ast.Constant) and mode.value in ("r", "w", "a", "r+", "w+", "a+"):
            edits = replace(module, mode, "{}", string(module, f"{mode.value!s}b", call))
        else:
            continue
        yield Diagnostic(
            call, "`pickle` needs a file in binary mode in Python 3.", python3_failure_fix(Site(module, call), edits)
        )


def _openings(module: Module, file: ast.expr) -> Iterator[ast.Call]:
    """The plain calls of `open` in this file that give `file`."""
    for where, node in origins(Site(module, file)):
        parent = where.parent(node)
        call = parent.context_expr if isinstance(parent, ast.withitem) else node
        if where is not module or not isinstance(call, ast.Call) or qualified_name(module, call.func) not in _OPEN:
            continue
        if call.args and not has_unpacking(call) and all(given.arg == "mode" for given in call.keywords):
            yield call
