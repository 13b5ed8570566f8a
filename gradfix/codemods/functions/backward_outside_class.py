"""GF108."""

import ast
from collections.abc import Iterator
from difflib import get_close_matches

from gradfix.analysis.names import (
    AutogradFunction,
    autograd_function,
    autograd_functions,
    decorator_names,
    find_member,
    own_member,
    references,
)
from gradfix.analysis.syntax import Module, Site, has_decorator, positional_parameters, visible_bindings, walk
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
        if stray := _stray_backward(function.cls):
            problem = f"This `backward` is not a method of `{function.name}`, so autograd never calls it"
            if obstacle := _obstacle(function, stray):
                yield Diagnostic(stray, f"{problem}; {obstacle}, so move it into the class by hand.")
            else:
                make = Fix.unsafe if function.backward else Fix.safe
                yield Diagnostic(stray, f"{problem}.", make(move_into_class(module, stray, function.node)))
        elif method := _misspelt_backward(function):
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


def _stray_backward(cls: Site) -> ast.FunctionDef | None:
    """The `def backward` that follows the class or is nested in one of its methods, if the class has none itself."""
    module, node = cls
    assert isinstance(node, ast.ClassDef)
    if own_member(cls, "backward") or own_member(cls, "vjp"):
        return None
    candidates = [definition for definition in module.nodes(ast.FunctionDef) if definition.name == "backward"]
    return next((stray for stray in candidates if _owner(module, stray) is node and _is_a_method(module, stray)), None)


def _misspelt_backward(function: AutogradFunction) -> ast.FunctionDef | None:
    """A method such as `backwards` that nothing uses, in a Function that has no `backward`."""
    if not function.forward or find_member(function.cls, "backward") or find_member(function.cls, "vjp"):
        return None
    methods = [statement for statement in function.node.body if isinstance(statement, ast.FunctionDef)]
    alike = [method for method in methods if get_close_matches(method.name.lower(), ["backward"], cutoff=0.85)]
    return next(
        (method for method in alike if not function.module.mentions(method.name) and method.name[0] != "_"), None
    )


def _owner(module: Module, definition: ast.FunctionDef) -> ast.ClassDef | None:
    block = module.block_of(definition)
    functions = [function.node for function in autograd_functions(module)]
    classes = [statement for statement in block[: block.index(definition)] if isinstance(statement, ast.ClassDef)]
    # An adapter may stand between a class in the callable form and its stray method.
    before = [cls for cls in classes if cls in functions or not autograd_function(Site(module, cls))]
    if before or isinstance(module.parent(definition), ast.ClassDef):
        return before[-1] if before else None
    return module.enclosing(definition, ast.ClassDef)


def _is_a_method(module: Module, definition: ast.FunctionDef) -> bool:
    """Whether it looks like one, and is not attached or registered by other code."""
    first = "".join(parameter.arg for parameter in positional_parameters(definition)[:1])
    is_static = has_decorator(definition, "staticmethod")
    looks_like_one = is_static or first in ("self", "ctx", "context", "cls") or first.startswith("grad")
    is_registered = bool(definition.decorator_list) and not is_static and first != "cls"
    is_registered &= "once_differentiable" not in decorator_names(module, definition)
    uses = references(Site(module, definition))
    return looks_like_one and not is_registered and all(use.module.call_of(use.node) for use in uses)
