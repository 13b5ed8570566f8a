"""GF322."""

import ast
from collections.abc import Iterator, Sequence

from gradfix.analysis.age import is_fallback, library_calls, library_uses
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, argument, has_unpacking, keyword
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import Operand, expression, rename, replace
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import arguments_of
from gradfix.rewrite.stale_imports import stale_imports

# The function that takes the old arguments, what is added to them, and what is done to the result.
REMOVED_CALLS = {
    "numpy.asfarray": ("numpy.asarray", ", dtype=float", ""),
    "numpy.msort": ("numpy.sort", ", axis=0", ""),
    "numpy.in1d": ("numpy.isin", "", ".ravel()"),
}
_AS_SCALAR = "numpy.asscalar"
_NOT_A_NUMBER = {"numpy.nan", "numpy.NaN", "numpy.NAN"}


@rule(
    "GF322",
    "removed-numpy-call",
    triggers=("asscalar", "asfarray", "msort", "in1d", "fromstring", "printoptions", ".tostring"),
    turn=Turn.AFTER_FIXES,
)
def removed_numpy_call(module: Module) -> Iterator[Diagnostic]:
    """A NumPy call that now fails, and that has a longer equivalent.

    This covers `asscalar`, `asfarray`, `msort`, `in1d`, `fromstring` on binary data, an array's `tostring`, and
    `set_printoptions(threshold=np.nan)`.

    Before:

    ```python
    import numpy as np

    count = np.asscalar(hits.sum())
    pixels = np.fromstring(raw, np.uint8)
    ```

    After:

    ```python
    import numpy as np

    count = hits.sum().item()
    pixels = np.frombuffer(raw, np.uint8).copy()
    ```
    """
    for node, name in library_uses(module, {*REMOVED_CALLS, _AS_SCALAR}):
        new = REMOVED_CALLS[name][0] if name in REMOVED_CALLS else ".item()"
        call = module.call_of(node)
        yield Diagnostic(node, f"`{name}` was removed; use `{new}`.", _fix(module, call, name) if call else MANUAL)
    for alias, name, edits in stale_imports(module, {*REMOVED_CALLS, _AS_SCALAR}):
        yield Diagnostic(alias, f"`{name}` was removed; drop its import.", Fix.safe(edits))
    for call, _ in library_calls(module, {"numpy.fromstring"}):
        separator = argument(call, 3, "sep")
        if (not separator or getattr(separator, "value", None) == "") and not has_unpacking(call):
            message = "`numpy.fromstring` no longer reads binary data; use `numpy.frombuffer`."
            kept = [given for given in arguments_of(call) if given not in (separator, keyword(call, "sep"))]
            fix = MANUAL if keyword(call, "string") else _call(module, call, kept, "numpy.frombuffer", "", ".copy()")
            yield Diagnostic(call, message, fix)
    for call, _ in library_calls(module, {"numpy.set_printoptions"}):
        if (threshold := argument(call, 1, "threshold")) and _is_not_a_number(module, threshold):
            fix = Fix.safe(replace(module, threshold, "{}", spell(module, "sys.maxsize", call)))
            yield Diagnostic(threshold, "NumPy now refuses this threshold; `sys.maxsize` prints whole arrays.", fix)
    for method in module.attributes("tostring"):
        if _is_array_tostring(module, method):
            fix = Fix.safe(rename(module, method, "tobytes"))
            yield Diagnostic(method, "`tostring` was removed; use `tobytes`.", fix)


def _is_array_tostring(module: Module, method: ast.Attribute) -> bool:
    return values_of(module, method.value).certainly(Kind.ARRAY) and not is_fallback(module, method)


def _fix(module: Module, call: ast.Call, name: str) -> Fix:
    is_lone = len(call.args) == 1 and not call.keywords and not has_unpacking(call)
    if name == _AS_SCALAR:
        return Fix.safe(replace(module, call, "{}.item()", call.args[0])) if is_lone else MANUAL
    new, added, after = REMOVED_CALLS[name]
    if added and not is_lone:
        return MANUAL
    return _call(module, call, arguments_of(call), new, added, after)


def _call(module: Module, call: ast.Call, given: Sequence[Operand], new: str, added: str, after: str) -> Fix:
    holes = ", ".join(["{}"] * len(given))
    code = expression(module, f"{{}}({holes}{added}){after}", spell(module, new, call), *given)
    return Fix.safe(replace(module, call, "{}", code))


def _is_not_a_number(module: Module, node: ast.expr) -> bool:
    return qualified_name(module, node) in _NOT_A_NUMBER or (isinstance(node, ast.Constant) and node.value == "nan")
