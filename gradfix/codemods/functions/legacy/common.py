"""What both forms of conversion need."""

import ast

from gradfix.analysis.functions import class_uses, has_plain_signature
from gradfix.analysis.graph import follow, origins
from gradfix.analysis.names import (
    INPLACE_FUNCTION,
    AutogradFunction,
    Method,
    decorator_names,
    find_member,
    inherits,
    relatives,
    subclasses,
)
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    assigned_value,
    integer,
    last_name,
    may_edit,
    walk,
)
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions.legacy.reach import differentiates_twice
from gradfix.codemods.functions.legacy.state import effects, stores_of
from gradfix.model import Edit
from gradfix.rewrite.code import Code, replace
from gradfix.rewrite.imports import spell

CODE, NAME = "GF101", "legacy-function"
_PURE_CALLS = frozenset({"size", "dim", "numel", "len", "int", "float", "bool", "abs", "min", "max", "_pair", "item"})


class Unfit(Exception):
    """A form of conversion would not be right here. The message completes "because ..."."""


def family_of(cls: Site) -> list[Site]:
    """Every class that is linked to this one by inheritance, in a fixed order."""
    family = follow([cls], relatives).steps
    return sorted(family, key=lambda member: (str(member.module.path), member.module.span(member.node)))


def is_added_elsewhere(cls: Site, name: str) -> bool:
    """Whether instances get a member that the class body lacks: from a subclass, or by `F.name = ...`."""
    below = subclasses(cls)
    uses = [use for owner in (cls, *below) for use in class_uses(owner).members]
    is_assigned = any(module.attribute_of(node) == name for module, node in uses)
    return is_assigned or any(find_member(subclass, name) for subclass in below)


def require_editable(site: Site) -> None:
    if not may_edit(site, CODE, NAME):
        raise Unfit(f"{site.where} may not be changed")


def require_written_methods(function: AutogradFunction) -> None:
    for name in ("forward", "backward"):
        if (member := find_member(function.cls, name)) and isinstance(member.node, ast.Name):
            raise Unfit(f"`{name}` is assigned, and not written as a method")


def is_pure(node: ast.AST) -> bool:
    """Whether evaluating an expression earlier, later or not at all changes nothing else."""
    return all(last_name(inner.func) in _PURE_CALLS for inner in walk(node) if isinstance(inner, ast.Call))


def lacks_context(function: AutogradFunction, method: Method) -> bool:
    """Whether PyTorch passes a context that has no parameter. A decorator or `setup_context` may take it instead."""
    if method.context or not has_plain_signature(method):
        return False
    return method is not function.forward or not function.may_have_setup_context


def inplace_flag(function: AutogradFunction, base_call: ast.Call) -> ast.expr | str | None:
    """What a call of torch's own `__init__` gives to `self.inplace`, if the base class has that attribute."""
    if not inherits(function.cls, [INPLACE_FUNCTION]):
        return None
    assert isinstance(base_call.func, ast.Attribute)
    return argument(base_call, 0 if isinstance(base_call.func.value, ast.Call) else 1, "inplace") or "False"


def realign_needs_input_grad(
    module: Module, access: ast.Attribute, before: int, after: int, inputs: int = 0
) -> list[Edit]:
    """Make `needs_input_grad` mean the old inputs, now that other arguments stand before or after them.

    `inputs` is their number, where callers may leave out some of the arguments after them.
    """
    parent = module.parent(access)
    index = parent.slice if isinstance(parent, ast.Subscript) and parent.value is access else None
    position = integer(index)
    if index and position is not None and position >= 0:
        return replace(module, index, str(position + before)) if before else []
    if not (before or after):
        return []
    return replace(module, access, f"{{}}[{before}:]" if before else f"{{}}[:{inputs or -after}]", access)


def double_backward_guard(function: AutogradFunction) -> Code | None:
    """`once_differentiable`, where differentiating the converted `backward` would silently lose a term.

    A legacy `backward` ran without a graph. A static one is recorded, but not through what `forward` computed.
    """
    backward = function.backward
    if not backward or "once_differentiable" in decorator_names(*backward.site):
        return None
    leaves_the_graph = any(last_name(node) in ("numpy", "data", "data_ptr") for node in walk(backward.node))
    if (leaves_the_graph or _keeps_intermediate(function)) and differentiates_twice(function.cls.project):
        return once_differentiable(function.module, function.node)
    return None


def once_differentiable(module: Module, at: ast.AST) -> Code:
    return spell(module, "torch.autograd.function.once_differentiable", at, import_name=True)


def _keeps_intermediate(function: AutogradFunction) -> bool:
    read = effects(function.cls, "backward").found
    kept = [
        (module, assigned_value(module, store))
        for module, store in stores_of(function.cls, "forward")
        if store.attr in read
    ]
    return any(not value or _is_computed_tensor(module, value) for module, value in kept)


def _is_computed_tensor(module: Module, value: ast.expr) -> bool:
    if all(isinstance(origin.node, ast.arg) for origin in origins(Site(module, value))):
        return False
    return not values_of(module, value).certainly(Kind.NUMBER, Kind.SHAPE, Kind.STRING, Kind.NONE)
