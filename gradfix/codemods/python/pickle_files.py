"""GF312."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.age import is_fallback, python3_failure_fix, shows_python2
from gradfix.analysis.graph import Place, goes_to, origins
from gradfix.analysis.names import External, external_calls, meanings
from gradfix.analysis.syntax import Module, Site, argument, facts_at, has_unpacking, last_name
from gradfix.analysis.values import is_set_from_outside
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
_TEXT_MODES = ("r", "w", "a", "r+", "w+", "a+")
_PICKLE = re.compile(r"^(?:cPickle|_pickle|six\.moves\.cPickle|dill)\.")
_IN_ANY_MODE = ("close", "flush", "seek", "tell", "name", "fileno")
_OPEN = ("builtins.open", "io.open")


@rule("GF312", "pickle-text-file", triggers=("open",), turn=Turn.AFTER_FIXES)
def pickle_text_file(module: Module) -> Iterator[Diagnostic]:
    """A pickle is read from or written to a file in text mode, which Python 3 refuses.

    The file is opened in binary mode instead, also for `load` and `save` of PyTorch and NumPy. GF331 covers pickles of
    NumPy arrays that Python 2 wrote. The fix is unsafe if Python 3 code also uses the file in another way.
    A file that gets there through a helper or a container, and has other uses too, gets an unsafe fix. In Python 3
    code it is left alone if it is pickled only under a condition.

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
    for call, _ in external_calls(module, _OPEN):
        mode = argument(call, 1, "mode")
        if not _is_plain_opening(call) or (mode and getattr(mode, "value", None) not in _TEXT_MODES):
            continue
        uses = goes_to(Site(module, call)).ends
        takers = {use: name for use in uses if (name := _taker(use)) and not is_fallback(*use.site)}
        if not takers:
            continue
        # A helper or a container may choose among several formats, or several files.
        file = Site(module, getattr(module.parent(call), "optional_vars", None) or call)
        is_direct, is_only = any(file in origins(use.site) for use in takers), all(map(_suits_bytes, uses))
        is_chosen = all(facts_at(*use.site) for use in takers)
        if is_chosen and not (is_direct or is_only or shows_python2(module)):
            continue
        binary = string(module, f"{getattr(mode, 'value', 'r')}b", call)
        edits = replace(module, mode, "{}", binary) if mode else add_arguments(module, call, binary)
        name = next(iter(takers.values()))
        message = f"`{'pickle' if name.startswith('pickle.') else name}` needs a file in binary mode in Python 3."
        is_sure = is_only or (is_direct and shows_python2(module))
        fix = python3_failure_fix(Site(module, call), edits) if is_sure else Fix.unsafe(edits)
        yield Diagnostic(call, message, fix)


def _is_plain_opening(call: ast.Call) -> bool:
    return bool(call.args) and not has_unpacking(call) and all(given.arg == "mode" for given in call.keywords)


def _taker(use: Place) -> str | None:
    """The function that needs this file in binary mode. A module may try several of pickle's names in turn."""
    module, file, slots = use
    if slots or not (call := module.call_taking(file)):
        return None
    # Other code may give an instance's attribute another function.
    if not meanings(module, call.func) and is_set_from_outside(module.project, last_name(call.func) or ""):
        return None
    symbols = [symbol for origin in origins(Site(module, call.func)) for symbol in meanings(*origin) or [None]]
    names = {_PICKLE.sub("pickle.", symbol.name) if isinstance(symbol, External) else "" for symbol in symbols}
    name = names.pop() if len(names) == 1 else ""
    return name if name in _FILE_PARAMETERS and argument(call, *_FILE_PARAMETERS[name]) is file else None


def _suits_bytes(use: Place) -> bool:
    """A file that other code reads or writes as text may never reach the pickle."""
    return _taker(use) is not None or use.module.attribute_of(use.node) in _IN_ANY_MODE
