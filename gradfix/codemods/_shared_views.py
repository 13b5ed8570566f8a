"""Whether code relies on a view's sharing the memory of its tensor, so that a copy would not do."""

import ast

from gradfix.analysis.memory import Alias, later_edits, later_mentions, mutations
from gradfix.analysis.syntax import Module, assignment_targets, same_code


def relies_on_sharing(module: Module, view: ast.Call, tensor: ast.expr) -> bool:
    """Whether the view is edited, or is kept while the tensor is."""
    targets = assignment_targets(module, view)
    if any(same_code(target, tensor) for target in targets):
        return False
    if later_edits(Alias(module, view)):
        return True
    is_kept = bool(targets) and isinstance(tensor, ast.Name | ast.Attribute)
    return is_kept and any(mutations(Alias(module, later)) for later in later_mentions(module, tensor))
