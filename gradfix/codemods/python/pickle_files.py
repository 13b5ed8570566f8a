"""GF312."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.age import is_fallback, python3_failure_fix, shows_python2
from gradfix.analysis.graph import Place, goes_to, origins
from gradfix.analysis.names import External, meanings, qualified_name
from gradfix.analysis.syntax import Module, Site, argument, has_unpacking, uses_after
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace, string
from gradfix.rewrite.lists import add_arguments

# The position and keyword of the file.
_FILE_PARAMETERS = {
    "pickle.load": (0, "file"),
    "pickle.dump": (1, "file"),
    "pickle.Unpickler": (0, "file"),
    "pickle.Pickler": (0, "file"),
    "torch.load": (0, "f"),
    "torch.save": (1, "f"),
    "numpy.load": (0, "file"),
    "numpy.save": (0, "file"),
    "numpy.savez": (0, "file"),
    "numpy.savez_compressed": (0, "file"),
}
_WORDS = sorted({name.rpartition(".")[2] for name in _FILE_PARAMETERS})
_PICKLE = re.compile(r"^(?:cPickle|_pickle|six\.moves\.cPickle|dill)\.")
_IN_ANY_MODE = ("close", "flush", "seek", "tell", "name", "fileno")
_OPEN = ("builtins.open", "io.open")


@rule("GF312", "pickle-text-file", triggers=("open",), turn=Turn.AFTER_FIXES)
def pickle_text_file(module: Module) -> Iterator[Diagnostic]:
    """A pickle is read from or written to a file in text mode, which Python 3 refuses.

    The file is opened in binary mode instead, also for `load` and `save` of PyTorch and NumPy. GF331 covers pickles of
    NumPy arrays that Python 2 wrote. The fix is unsafe if Python 3 code also uses the file in another way.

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
    aliases = [alias.asname for alias in module.nodes(ast.alias) if alias.asname and alias.name in _WORDS]
    takers = {
        opening: name
        for call in module.calls(*_WORDS, *aliases)
        if (name := _taker(module, call)) and (file := argument(call, *_FILE_PARAMETERS[name]))
        for opening in _openings(module, file)
        if not is_fallback(module, call)
    }
    for call, name in takers.items():
        mode = argument(call, 1, "mode")
        if not mode:
            edits = add_arguments(module, call, string(module, "rb", call))
        elif isinstance(mode, ast.Constant) and mode.value in ("r", "w", "a", "r+", "w+", "a+"):
            edits = replace(module, mode, "{}", string(module, f"{mode.value!s}b", call))
        else:
            continue
        taker = "pickle" if name.startswith("pickle.") else name
        message = f"`{taker}` needs a file in binary mode in Python 3."
        is_shared = not shows_python2(module) and not all(map(_suits_bytes, _uses(module, call)))
        fix = Fix.unsafe(edits) if is_shared else python3_failure_fix(Site(module, call), edits)
        yield Diagnostic(call, message, fix)


def _taker(module: Module, call: ast.Call) -> str | None:
    """A file may try several of pickle's names in turn."""
    symbols = meanings(module, call.func)
    names = {_PICKLE.sub("pickle.", symbol.name) if isinstance(symbol, External) else "" for symbol in symbols}
    return name if len(names) == 1 and (name := names.pop()) in _FILE_PARAMETERS else None


def _uses(module: Module, opening: ast.Call) -> list[Place]:
    name = getattr(module.parent(opening), "optional_vars", None)
    files = uses_after(module, name) if name else [opening]
    return [use for file in files for use in goes_to(Site(module, file)).ends]


def _suits_bytes(use: Place) -> bool:
    """A file that other code reads or writes as text may never reach the pickle."""
    module, node, _ = use
    if call := module.call_taking(node):
        return _taker(module, call) is not None
    return module.attribute_of(node) in _IN_ANY_MODE


def _openings(module: Module, file: ast.expr) -> Iterator[ast.Call]:
    """The plain calls of `open` in this file that give `file`."""
    for where, node in origins(Site(module, file)):
        parent = where.parent(node)
        call = parent.context_expr if isinstance(parent, ast.withitem) else node
        if where is not module or not isinstance(call, ast.Call) or qualified_name(module, call.func) not in _OPEN:
            continue
        if call.args and not has_unpacking(call) and all(given.arg == "mode" for given in call.keywords):
            yield call
