"""GF233."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import age_before, failure_fix, is_fallback, is_old
from gradfix.analysis.names import class_of_self, inherits, is_store, project_lineage, self_attributes
from gradfix.analysis.syntax import Module, Site, is_none, last_name, walk
from gradfix.analysis.values import is_set_from_outside
from gradfix.codemods.api.losses.instances import base_constructions, class_that_lost, is_builtin_loss, may_not_reduce
from gradfix.codemods.api.losses.signatures import LOSS_CLASSES
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import rename, replace, string
from gradfix.rewrite.statements import assignment, insert_after

# Each flag was true unless the reduction is this one.
_OPPOSITES = {"size_average": "sum", "reduce": "none"}
_FLAGS_IGNORED = (0, 4)


@rule("GF233", "loss-flag-attribute", triggers=("size_average", ".reduce", "elementwise_mean"))
def loss_flag_attribute(module: Module) -> Iterator[Diagnostic]:
    """`size_average` or `reduce` is used as an attribute of a loss, which now stores only `reduction`.

    Reading it raises `AttributeError`. Setting it on one of PyTorch's losses does nothing. That is fixed if
    `--from-torch` or a pin names a release before 0.4, where it worked, and is otherwise reported. A test for
    `self.reduction == "elementwise_mean"` is false today for the default, `"mean"`, and is widened to both.

    A class that stores the attribute itself is left alone. Where other code may set it, as with `setattr`, the fix
    is unsafe.

    Before:

    ```python
    from torch.nn.modules.loss import _Loss

    class Hinge(_Loss):
        def forward(self, margin):
            losses = (1 - margin).clamp(min=0)
            return losses.mean() if self.size_average else losses.sum()
    ```

    After:

    ```python
    from torch.nn.modules.loss import _Loss

    class Hinge(_Loss):
        def forward(self, margin):
            losses = (1 - margin).clamp(min=0)
            return losses.mean() if self.reduction != "sum" else losses.sum()
    ```
    """
    for node in module.attributes(*_OPPOSITES):
        if module.call_of(node):
            continue
        cls = class_that_lost(module, node, node.attr)
        if not (cls or is_builtin_loss(module, node.value)) or is_fallback(module, node):
            continue
        if isinstance(node.ctx, ast.Load):
            if not cls and _is_stored_from_outside(module, node.attr):
                continue
            edits = (cls and _store_flag(cls, node.attr)) or _read_reduction(module, node)
            may_exist = is_set_from_outside(module.project, node.attr) and (not is_old(module) or _reflects(cls))
            fix = Fix.unsafe(edits) if may_exist else failure_fix(Site(module, node), edits)
            yield Diagnostic(node, f"A loss no longer has `{node.attr}`; test `reduction`.", fix)
        else:
            message = f"Setting `{node.attr}` on a loss has no effect; set `reduction`."
            yield Diagnostic(node, message, MANUAL if cls else _set_reduction(module, node))
    yield from _tests_for_elementwise_mean(module)


def _is_stored_from_outside(module: Module, name: str) -> bool:
    """After `criterion.size_average = False`, reading it works."""
    return any(
        isinstance(node.ctx, ast.Store) and not class_of_self(module, node.value) for node in module.attributes(name)
    )


def _reflects(cls: Site | None) -> bool:
    """Whether the class or a base of it sets attributes by their names."""
    parts = [part for base in (project_lineage(cls) if cls else ()) for part in walk(base.node)]
    return any(last_name(part) in ("setattr", "__dict__", "vars") for part in parts)


def _read_reduction(module: Module, node: ast.Attribute) -> list[Edit]:
    opposite, parent = string(module, _OPPOSITES[node.attr], node), module.parent(node)
    if isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not):
        return replace(module, parent, "{}.reduction == {}", node.value, opposite)
    return replace(module, node, "{}.reduction != {}", node.value, opposite)


def _set_reduction(module: Module, node: ast.Attribute) -> Fix:
    """The store worked up to 0.4.0 and did nothing after, so only a stated release settles what it meant."""
    statement = module.parent(node)
    match statement:
        case ast.Assign([_], ast.Constant(False) as flag):
            edits = rename(module, node, "reduction") + replace(
                module, flag, string(module, _OPPOSITES[node.attr], node)
            )
            age = age_before(module, _FLAGS_IGNORED)
            return Fix.safe(edits) if age and age.is_stated else Fix.unsafe(edits)
    return MANUAL


def _store_flag(cls: Site, name: str) -> list[Edit]:
    """`reduction` forgets `size_average` when `reduce` is false, so a class that is given both keeps its own copy."""
    constructions = base_constructions(cls)
    if name != "size_average" or len(constructions) != 1:
        return []
    module, loss = constructions[0]
    flag, method = loss.given(name), module.function_of(loss.call)
    if not isinstance(flag, ast.Name) or not may_not_reduce(loss) or not method or method.name != "__init__":
        return []
    may_be_none = any(is_none(default) for default in method.args.defaults)
    template = "{0} or {0} is None" if may_be_none else "{0}"
    store = assignment(module, f"{method.args.args[0].arg}.{name}", template, flag.id)
    return insert_after(module, module.statement_of(loss.call), store)


def _tests_for_elementwise_mean(module: Module) -> Iterator[Diagnostic]:
    for node in module.attributes("reduction"):
        match module.parent(node):
            case (
                ast.Compare(
                    ops=[ast.Eq() | ast.NotEq() as operator],
                    comparators=[ast.Constant(value="elementwise_mean") as old],
                ) as test
            ) if _is_set_by_base(module, node) and not _also_tests_mean(module, node):
                template = "{} in ({}, {})" if isinstance(operator, ast.Eq) else "{} not in ({}, {})"
                fix = Fix.safe(replace(module, test, template, node, string(module, "mean", node), old))
                yield Diagnostic(test, "The default reduction is now called `mean`, so this test misses it.", fix)


def _is_set_by_base(module: Module, node: ast.Attribute) -> bool:
    cls = class_of_self(module, node.value)
    return bool(cls and inherits(cls, LOSS_CLASSES) and not any(map(is_store, self_attributes(cls, "reduction"))))


def _also_tests_mean(module: Module, node: ast.AST) -> bool:
    function = module.function_of(node) or module.tree
    return any(isinstance(part, ast.Constant) and part.value == "mean" for part in ast.walk(function))
