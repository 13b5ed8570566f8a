"""GF415. A view that a run could not take."""

import ast
from collections.abc import Iterator

from gradfix.analysis.syntax import (
    Module,
)
from gradfix.codemods._shared_views import relies_on_sharing
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import crashes
from gradfix.rewrite.code import rename


@rule("GF415", "failed-view")
def failed_view(module: Module) -> Iterator[Diagnostic]:
    """A run died in `view`, on a tensor that is no longer contiguous.

    More operations keep their input's strides than used to. `view` becomes `reshape`, which copies where it must. A
    view is left alone if it or its tensor is then edited, since the edit would no longer show in both.
    """
    for crash in crashes(module, errors.STRIDED_VIEW):
        match crash.node:
            case ast.Call(ast.Attribute(tensor, "view" | "view_as") as method) as call if not relies_on_sharing(
                module, call, tensor
            ):
                message = f"`{module.brief(tensor)}` is not contiguous, so `{method.attr}` fails."
                yield from crash.repaired(message, rename(module, method, method.attr.replace("view", "reshape")))
