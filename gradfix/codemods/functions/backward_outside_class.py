"""GF108."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import misspelt_backward, stray_backward
from gradfix.analysis.names import AutogradFunction, autograd_functions, references
from gradfix.analysis.syntax import Module, Site, visible_bindings, walk
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.lines import starts_line
from gradfix.rewrite.moving import move_into_class


@rule("GF108", "backward-outside-class", triggers=("def back", "def Back"), exclusive=True)
def backward_outside_class(module: Module) -> Iterator[Diagnostic]:
    """`backward` is indented so that it is not a method of its Function.

    It stands after the class, or inside `forward`. Autograd never sees it, and the backward pass raises
    `NotImplementedError`.

    Before:

    ```python
    import torch

    class Round(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x.round()

    @staticmethod
    def backward(ctx, grad):
        return grad
    ```

    After:

    ```python
    import torch

    class Round(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x.round()

        @staticmethod
        def backward(ctx, grad):
            return grad
    ```

    The move is unsafe if the class inherits another `backward`, which runs today. The function is only reported if
    other code calls it or if it reads variables of `forward`. One that is attached to a class or registered is left
    alone. A misspelt name, such as `backwards`, is reported.
    """
    for function in autograd_functions(module):
        if stray := stray_backward(function.cls):
            problem = f"This `backward` is not a method of `{function.name}`, so autograd never calls it"
            if obstacle := _obstacle(function, stray):
                yield Diagnostic(stray, f"{problem}; {obstacle}, so move it into the class by hand.")
            else:
                make = Fix.unsafe if function.backward else Fix.safe
                yield Diagnostic(stray, f"{problem}.", make(move_into_class(module, stray, function.node)))
        elif method := misspelt_backward(function):
            message = f"`{function.name}` has no `backward`, and autograd never calls `{method.name}`; rename it."
            yield Diagnostic(method, message)


def _obstacle(function: AutogradFunction, stray: ast.FunctionDef) -> str | None:
    module = function.module
    if references(Site(module, stray)):
        return "other code calls it"
    if function.adapter:
        return "in the callable form it must take a context too"
    if not function.forward:
        return "the class has no `forward` either"
    if len(module.block_of(stray)) == 1 or not starts_line(module, function.node.body[0]):
        return "the code around it must change too"
    for name in (part for part in walk(stray) if isinstance(part, ast.Name)):
        scopes = [binding.scope for binding in visible_bindings(module, name.id, name)]
        if any(module.contains(function.node, scope) and not module.contains(stray, scope) for scope in scopes):
            return f"it reads the variable `{name.id}` of the method around it"
    return None
