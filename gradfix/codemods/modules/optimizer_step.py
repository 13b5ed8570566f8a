"""GF288."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import library_classes
from gradfix.analysis.graph import classes_of, comes_from
from gradfix.analysis.names import find_member, subclasses
from gradfix.analysis.syntax import Module, Site, assigned_value, integer, is_target, keyword, last_name, walk
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.imports import spell

_COUNTING = {f"torch.optim.{name}" for name in ("Adam", "AdamW", "Adamax", "Adagrad", "Adadelta", "RMSprop")}


@rule("GF288", "optimizer-step-count", triggers=(".state[", ".state."))
def optimizer_step_count(module: Module) -> Iterator[Diagnostic]:
    """An optimizer's state is filled in by hand with an integer `step`, where PyTorch now needs a tensor.

    This is usual in the `SharedAdam` of A3C. A subclass whose own `step` does not call PyTorch's is left alone.

    Before:

    ```python
    import torch

    class SharedAdam(torch.optim.Adam):
        def prepare(self, p):
            self.state[p]["step"] = 0
    ```

    After:

    ```python
    import torch

    class SharedAdam(torch.optim.Adam):
        def prepare(self, p):
            self.state[p]["step"] = torch.tensor(0.0)
    ```
    """
    for state, count in _stored_counts(module):
        if (value := integer(count)) is not None and any(map(_is_stepped_by_torch, _tables_of(module, state))):
            fix = Fix.safe(replace(module, count, f"{{}}({value}.0)", spell(module, "torch.tensor", count)))
            yield Diagnostic(count, "The optimizer now needs the `step` in its state to be a tensor.", fix)


def _stored_counts(module: Module) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each mapping that is given a `step`, with the value."""
    for target in filter(is_target, module.nodes(ast.Subscript)):
        value = assigned_value(module, target)
        if not value or len(getattr(module.statement_of(target), "targets", ())) != 1:
            continue
        if getattr(target.slice, "value", None) == "step":
            yield target.value, value
        elif count := _count_in(value):
            yield target, count
    for call in module.calls("update"):
        if isinstance(call.func, ast.Attribute) and (count := _count_in(call.args[0] if call.args else call)):
            yield call.func.value, count


def _count_in(mapping: ast.expr) -> ast.expr | None:
    if isinstance(mapping, ast.Dict):
        pairs = zip(mapping.keys, mapping.values, strict=True)
        return next((value for key, value in pairs if getattr(key, "value", None) == "step"), None)
    given = keyword(mapping, "step") if isinstance(mapping, ast.Call) else None
    return given.value if given else None


def _tables_of(module: Module, entry: ast.expr) -> list[Site]:
    """What the mapping is an entry of."""
    if isinstance(entry, ast.Subscript):
        return [Site(module, entry.value)]
    return [step.site for step in comes_from(Site(module, entry)).steps if len(step.slots) == 1]


def _is_stepped_by_torch(state: Site) -> bool:
    module, node = state
    if not (isinstance(node, ast.Attribute) and node.attr == "state"):
        return False
    optimizer = Site(module, node.value)
    family = [member for cls in classes_of(optimizer) for member in (cls, *subclasses(cls))]
    steps = [step.node for cls in family if (step := find_member(cls, "step"))]
    is_inherited = all(any(last_name(part) == "step" for part in walk(step)) for step in steps)
    return is_inherited and bool(library_classes(optimizer) & _COUNTING)
