"""GF415. A view that a run could not take."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import goes_to
from gradfix.analysis.syntax import (
    Module,
    Site,
    assignment_targets,
    same_code,
)
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import crashes
from gradfix.rewrite.code import rename


@rule("GF415", "failed-view")
def failed_view(module: Module) -> Iterator[Diagnostic]:
    """A run died in `view`, on a tensor that is no longer contiguous.

    More operations keep their input's strides than used to. `view` becomes `reshape`, which copies where it must. A
    view that is then written to is left alone, since the write would no longer reach the tensor.
    """
    for crash in crashes(module, errors.STRIDED_VIEW):
        match crash.node:
            case ast.Call(ast.Attribute(tensor, "view" | "view_as") as method) as call if not _is_written(
                module, call, tensor
            ):
                message = f"`{module.brief(tensor)}` is not contiguous, so `{method.attr}` fails."
                yield from crash.repaired(message, rename(module, method, method.attr.replace("view", "reshape")))


def _is_written(module: Module, view: ast.Call, tensor: ast.expr) -> bool:
    if any(same_code(target, tensor) for target in assignment_targets(module, view)):
        return False
    for where, use, _ in goes_to(Site(module, view)).ends:
        holder = where.parent(use)
        is_stored = isinstance(holder, ast.Subscript) and holder.value is use and isinstance(holder.ctx, ast.Store)
        if is_stored or getattr(holder, "target", None) is use or (where.attribute_of(use) or "").endswith("_"):
            return True
    return False
