"""GF427. An edit in place that autograd no longer allows, where only a run shows what is edited."""

import ast
from collections.abc import Iterator

from gradfix.analysis.memory import is_observed, updates
from gradfix.analysis.syntax import Module
from gradfix.analysis.values import observed_forms
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import Crash, crashes, has_died_of
from gradfix.model import Edit, Fix
from gradfix.rewrite.copies import out_of_place
from gradfix.rewrite.grad_mode import without_grad


@rule("GF427", "refused-edit")
def refused_edit(module: Module) -> Iterator[Diagnostic]:
    """A run died on an edit in place of a leaf, or of a result that its operation has saved.

    These are the faults of GF131 and GF132, at places where the source does not show them. A ReLU now saves its result
    and not its input, so `x += y` on it becomes `x = x + y`, unless other code reads the edit. A write of values that
    need no gradient into a parameter, or a view of one, goes under `torch.no_grad()`.
    """
    for crash in crashes(module, errors.EDITED_LEAF):
        yield from crash.repaired("This writes into a tensor that needs a gradient.", _without_gradients(crash))
    if has_died_of(module, errors.EDITED_RESULT):
        for update in updates(module).values():
            variable = update.variable
            is_saved = any(seen.is_saved for seen in observed_forms(module, variable))
            if is_saved and not is_observed(module, variable, update.node, variable.id, False):
                message = f"`{variable.id}` is edited in place, although `backward` needs it as it was."
                yield Diagnostic(update.node, message, Fix.safe(out_of_place(module, update)))


def _without_gradients(crash: Crash) -> list[Edit]:
    module, statement = crash.module, crash.module.statement_of(crash.node)
    is_store = isinstance(statement, ast.Assign) and crash.node in statement.targets
    if not (is_store or isinstance(statement, ast.AugAssign) or getattr(statement, "value", None) is crash.node):
        return []
    # A result that is kept may be meant to carry the gradient on.
    is_kept = not is_store and not isinstance(statement, ast.Expr | ast.AugAssign)
    written = [vars(statement)["value"]] if is_store else crash.operands[1:]
    seen = list(map(crash.seen, written))
    if is_kept or any(value.grad or value.kind == "unknown" for value in seen):
        return []
    return without_grad(module, [statement])
