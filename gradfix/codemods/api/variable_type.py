"""GF224: exact type tests against `Variable`."""

import ast
from collections.abc import Iterator

from gradfix.analysis.calls import origins
from gradfix.analysis.module import Module, Site
from gradfix.analysis.symbols import external_uses, qualified_name
from gradfix.analysis.variables.wrappers import VARIABLE
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.imports import spell


@rule("GF224", "variable-type-test", triggers=("Variable",))
def variable_type_test(module: Module) -> Iterator[Diagnostic]:
    """`type(x) == Variable` is never true.

    Since PyTorch 0.4 every tensor's type is `torch.Tensor`, so the branch that was meant for tensors is skipped
    without a word. The same goes for `is`, `!=`, `in` and `x.__class__`.

    Before:

    ```python
    import torch
    from torch.autograd import Variable

    def repackage(hidden):
        if type(hidden) == Variable:
            return hidden.detach()
        return tuple(repackage(each) for each in hidden)
    ```

    After:

    ```python
    import torch
    from torch.autograd import Variable

    def repackage(hidden):
        if isinstance(hidden, torch.Tensor):
            return hidden.detach()
        return tuple(repackage(each) for each in hidden)
    ```

    A test that tells a `Variable` from a `Parameter` stays exact. `isinstance(x, Variable)` is true for every tensor,
    and is left alone.
    """
    for node, _ in external_uses(module, {VARIABLE}):
        parent = module.parent(node)
        group = parent if isinstance(parent, ast.Tuple | ast.List | ast.Set) else node
        test = module.parent(group)
        if not isinstance(test, ast.Compare):
            continue
        sides = [test.left, *test.comparators]
        subjects = [subject for each in sides if (subject := _type_of(module, each))]
        if not subjects and not any(_holds_a_type(module, each) for each in sides):
            continue
        if subjects and len(sides) == 2 and group is node and not _tells_parameters_apart(module, test):
            edits = _as_isinstance(module, test, subjects[0])
        else:
            edits = replace(module, node, "{}", spell(module, "torch.Tensor", node))
        yield Diagnostic(
            test, "No tensor has the type `Variable` any more, so this never matches one.", Fix.safe(edits)
        )


def _holds_a_type(module: Module, node: ast.expr) -> bool:
    return any(isinstance(each, ast.expr) and _type_of(where, each) for where, each in origins(Site(module, node)))


def _type_of(module: Module, node: ast.expr) -> ast.expr | None:
    """`x`, for `type(x)` and `x.__class__`."""
    if isinstance(node, ast.Attribute) and node.attr == "__class__":
        return node.value
    if isinstance(node, ast.Call) and len(node.args) == 1 and qualified_name(module, node.func) == "builtins.type":
        return node.args[0]
    return None


def _tells_parameters_apart(module: Module, test: ast.Compare) -> bool:
    scope = module.function_of(test) or module.tree
    mentions = [each for each in module.mentions("Parameter") if not module.call_of(each)]
    return any(module.contains(scope, each) for each in mentions)


def _as_isinstance(module: Module, test: ast.Compare, subject: ast.expr) -> list[Edit]:
    negation = "not " if isinstance(test.ops[0], ast.NotEq | ast.IsNot) else ""
    return replace(module, test, negation + "isinstance({}, {})", subject, spell(module, "torch.Tensor", test))
