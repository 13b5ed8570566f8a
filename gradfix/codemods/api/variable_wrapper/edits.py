"""The in-place edits that would tell two aliases of a tensor apart."""

import ast
from collections.abc import Iterator, Sequence
from enum import Flag, auto

from gradfix.analysis.gradients import is_run_by_autograd
from gradfix.analysis.graph import (
    Place,
    attribute_stores,
    comes_from,
    follow,
    goes_to,
    making_calls,
    origins,
)
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import (
    Module,
    Project,
    Site,
    all_parameters,
    assigned_value,
    is_target,
    last_name,
    passed_values,
    per_round,
    reaching,
    uses_after,
)
from gradfix.analysis.torch_ops import OPERATIONS, RESHAPERS, as_operation, has_inplace_name, operation_on, words
from gradfix.analysis.volatile import (
    SAME_MEMORY,
    functions_named,
)
from gradfix.codemods.api.variable_wrapper.refills import is_spent_between

ATTACHING = words("requires_grad_ register_hook retain_grad")
_FLAGS = words("requires_grad data grad")
_HOLDERS = ("Sequential", "Parallel")


class Edits(Flag):
    """What may happen to a tensor object, beyond a change of its elements."""

    NONE = 0
    ATTACHED = auto()  # it is given a graph, or goes where that cannot be seen
    RESHAPED = auto()  # it is given other sizes or other memory


def before_update(module: Module, update: ast.AugAssign) -> list[Place]:
    bindings = reaching(module, update.target) if isinstance(update.target, ast.Name) else []
    return [Place(module, binding.node) for binding in bindings]


def is_reshaped_elsewhere(module: Module, call: ast.Call, data: ast.expr) -> bool:
    """Whether any holder of this graphless tensor may give it other sizes while the call's result is in use."""
    makers = comes_from(Site(module, data), _to_same_object).ends
    reshaped = [maker for maker in makers if Edits.RESHAPED in edits_and_writes(maker)[0]]
    if not reshaped:
        return False
    uses = [place.site for maker in reshaped for place in goes_to(maker.site, _as_same_object, maker.slots).steps]
    reshapes = [use for use in uses if _edit_at(*use)[0] is Edits.RESHAPED]
    return not is_spent_between(module, call, reshapes)


def _as_same_object(module: Module, node: ast.AST) -> ast.AST | None:
    operation = operation_on(module, node)
    return operation.call if operation and _may_give_operand(operation.name) else None


def _to_same_object(module: Module, node: ast.AST) -> ast.AST | None:
    operation = as_operation(module, node)
    return operation.operand if operation and _may_give_operand(operation.name) else None


def _may_give_operand(name: str) -> bool:
    return has_inplace_name(name) or (name in OPERATIONS and OPERATIONS[name].memory == "conversion")


@per_round(on_cycle=(Edits.ATTACHED, ()))
def edits_and_writes(value: Place) -> tuple[Edits, Sequence[Place]]:
    """The edits of a tensor and of its views, with the values that are written into them."""
    edits, written = Edits.NONE, list[Place]()

    def to_views(tensor: Place) -> Iterator[Place]:
        nonlocal edits
        trail = goes_to(tensor.site, slots=tensor.slots)
        # Code outside the project could edit any tensor that it can reach, so a result for it is no special risk.
        if not all(isinstance(module.parent(node), ast.Return | ast.Yield) for module, node, _ in trail.lost):
            edits |= Edits.ATTACHED
        for module, node, slots in trail.steps:
            kind, values = _edit_at(module, node)
            is_field_of_holder = slots and is_target(module.parent(node)) and not values
            edits |= Edits.NONE if is_field_of_holder and module.attribute_of(node) not in _FLAGS else kind
            written.extend(Place(module, given) for given in values)
        for module in dict.fromkeys(place.module for place in trail.steps):
            updates = _updates(module)
            written.extend(given for place in trail.steps for given in updates.get(place.site, ()))
        for module, node, slots in trail.ends:
            if view := _view_of(module, node, bool(slots)):
                yield Place(module, view)
            elif (call := module.call_taking(node)) and not _runs_a_library(module, call):
                is_edited = any(_may_edit_arguments(module.project, name) for name in _names_run_by(module, call))
                edits |= Edits.ATTACHED if is_edited else Edits.NONE

    follow([value], to_views, until=lambda _: Edits.ATTACHED in edits)
    return edits, written


@per_round(on_cycle={})
def _updates(module: Module) -> dict[Site, list[Place]]:
    """What `+=` and its kin write into variables and attributes, by the expression that made the old value."""
    found: dict[Site, list[Place]] = {}
    for update in module.nodes(ast.AugAssign):
        stores = attribute_stores(module, update.target) if isinstance(update.target, ast.Attribute) else []
        for earlier in (*stores, *(place.site for place in before_update(module, update))):
            for origin in origins(earlier):
                found.setdefault(origin, []).append(Place(module, update.value))
    return found


def _runs_a_library(module: Module, call: ast.Call) -> bool:
    """Whether it calls a library's function, or a layer of a library that holds no other layers."""
    if qualified_name(module, call.func):
        return True
    names = [qualified_name(where, made.func) or "" for where, made in making_calls(Site(module, call.func))]
    return bool(names) and all(name.startswith("torch.nn.") and not name.endswith(_HOLDERS) for name in names)


def _names_run_by(module: Module, call: ast.Call) -> list[str | None]:
    """The called name, and those of the functions that a variable of that name takes from a container."""
    held = comes_from(Site(module, call.func)).ends if not isinstance(call.func, ast.Attribute) else []
    return [last_name(call.func), *(end.node.name for end in held if isinstance(end.node, ast.FunctionDef))]


def _view_of(module: Module, node: ast.AST, may_be_container: bool) -> ast.AST | None:
    parent = module.parent(node)
    if isinstance(parent, ast.Subscript) and parent.value is node and not is_target(parent):
        return parent if not may_be_container or isinstance(parent.slice, ast.Tuple) else None
    operation = operation_on(module, node)
    return operation.call if operation and (operation.name in SAME_MEMORY or has_inplace_name(operation.name)) else None


def _edit_at(module: Module, use: ast.AST) -> tuple[Edits, Sequence[ast.AST]]:
    while isinstance(parent := module.parent(use), ast.Subscript) and parent.value is use:
        use = parent
        if is_target(use) and not isinstance(module.parent(use), ast.AugAssign):
            return (Edits.NONE, [value]) if (value := assigned_value(module, use)) else (Edits.ATTACHED, ())
    name = module.attribute_of(use)
    if isinstance(parent, ast.AugAssign) and parent.target is use:
        return Edits.NONE, [parent.value]
    if name in ATTACHING or (isinstance(parent, ast.keyword) and parent.arg == "out"):
        return Edits.ATTACHED, ()
    if name and is_target(parent):
        return {"volatile": Edits.NONE, "data": Edits.RESHAPED}.get(name, Edits.ATTACHED), ()
    if name in RESHAPERS or (name == "data" and module.attribute_of(parent) in RESHAPERS):
        return Edits.RESHAPED, ()
    call = module.call_of(parent) if has_inplace_name(name) else None
    return Edits.NONE, passed_values(call) if call else ()


@per_round(on_cycle=True)
def _may_edit_arguments(project: Project, name: str | None) -> bool:
    """Whether a call that cannot be resolved may run a function of the project that attaches one of its arguments."""
    names = [name or ""] if (name or "").removesuffix("_") in OPERATIONS else [name or "", "forward"]
    functions = [function for named in names for function in functions_named(project, named)]
    return any(
        Edits.ATTACHED in edit[0] or any(not isinstance(value, ast.Constant) for value in edit[1])
        for module, function in functions
        if isinstance(function, ast.FunctionDef) and not is_run_by_autograd(Site(module, function))
        for parameter in all_parameters(function)
        if parameter.arg != "self"
        for edit in (_edit_at(module, use) for use in uses_after(module, parameter))
    )
