"""GF414. NumPy's sums and arrays of tensors that need a gradient."""

import ast
from collections.abc import Iterator

from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
)
from gradfix.analysis.values import observed_forms
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes
from gradfix.model import Edit
from gradfix.rewrite.code import replace
from gradfix.rewrite.imports import spell

_OF_NUMBERS = ("numpy.sum", "numpy.mean", "numpy.array", "numpy.asarray")


@rule("GF414", "numpy-of-graph")
def numpy_of_graph(module: Module) -> Iterator[Diagnostic]:
    """A run died in `np.sum`, `np.mean` or `np.array` over tensors that need a gradient.

    NumPy used to keep such tensors as objects and add them with `+`, so the gradient flowed. The repair keeps it:
    `sum(losses)` or `torch.stack(losses)`, never `detach()`. It is made only for tensors of one element each.
    """
    for crash in crashes(module, errors.NUMPY_OF_GRAPH):
        call = crash.node
        if isinstance(call, ast.Call) and len(call.args) == 1 and not call.keywords:
            message = f"`{module.brief(call)}` no longer takes tensors that need a gradient."
            yield from crash.repaired(message, _repair(crash, call, qualified_name(module, call.func) or ""))


def _repair(crash: Crash, call: ast.Call, name: str) -> list[Edit]:
    module, given = crash.module, call.args[0]
    seen = crash.seen(given)
    if seen.kind == "tensor" and name in ("numpy.sum", "numpy.mean"):
        return replace(module, call, f"{{}}.{name.removeprefix('numpy.')}()", given)
    if name not in _OF_NUMBERS or not seen.parts or any(set(part.shape) - {1} for part in seen.parts):
        return []
    # The same line may get other things at other times.
    if any(part.parts or set(part.shape) - {1, -1} for form in observed_forms(module, given) for part in form.parts):
        return []
    is_plain = not isinstance(call.func, ast.Name)  # a bare name may be this file's `sum`
    if name == "numpy.sum" and is_plain:
        return replace(module, call, "sum({})", given)
    if name == "numpy.mean" and is_plain and isinstance(given, ast.Name | ast.Attribute):
        return replace(module, call, "sum({0}) / len({0})", given)
    if any(part.kind != "tensor" for form in (seen, *observed_forms(module, given)) for part in form.parts):
        return []
    template = "{1}({0})" + {"numpy.mean": ".mean()", "numpy.sum": ".sum()"}.get(name, "")
    return replace(module, call, template, given, spell(module, "torch.stack", call))
