"""A `backward` that was meant for a class and, by a slip of indentation or spelling, is not in it."""

import ast
from difflib import get_close_matches

from gradfix.analysis.names import (
    AutogradFunction,
    autograd_function,
    autograd_functions,
    find_member,
    own_member,
    references,
)
from gradfix.analysis.syntax import Module, Site, has_decorator, positional_parameters


def stray_backward(cls: Site) -> ast.FunctionDef | None:
    """The `def backward` that follows the class or is nested in one of its methods, if the class has none itself."""
    module, node = cls
    assert isinstance(node, ast.ClassDef)
    if own_member(cls, "backward") or own_member(cls, "vjp"):
        return None
    candidates = [definition for definition in module.nodes(ast.FunctionDef) if definition.name == "backward"]
    return next((stray for stray in candidates if _owner(module, stray) is node and _is_a_method(module, stray)), None)


def misspelt_backward(function: AutogradFunction) -> ast.FunctionDef | None:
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
    is_registered &= not has_decorator(definition, "once_differentiable")
    uses = references(Site(module, definition))
    return looks_like_one and not is_registered and all(use.module.call_of(use.node) for use in uses)
