"""Proves that a value is outside any graph, and finds the in-place edits that would tell two aliases of it apart."""

import ast
from collections.abc import Iterator, Sequence
from enum import Flag, auto

from gradfix.analysis.age import is_stated_before
from gradfix.analysis.gradients import is_run_by_autograd, sources_of
from gradfix.analysis.graph import (
    Mark,
    Place,
    attribute_stores,
    callees,
    classes_of,
    comes_from,
    follow,
    goes_to,
    making_calls,
    origins,
    returned_values,
)
from gradfix.analysis.names import find_member, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Project,
    Site,
    all_parameters,
    argument,
    assigned_value,
    body_of,
    has_unpacking,
    is_literal,
    is_target,
    keyword,
    last_name,
    passed_values,
    per_round,
    reaching,
    uses_after,
    walk,
)
from gradfix.analysis.torch_ops import OPERATIONS, RESHAPERS, as_operation, has_inplace_name, operation_on, words
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.volatile import (
    SAME_MEMORY,
    SIZE_QUERIES,
    functions_named,
    is_constructor,
    is_factory,
    truth,
    wrappers,
)
from gradfix.codemods.api.variable_wrapper.exposure import is_tensor_data
from gradfix.codemods.api.variable_wrapper.refills import is_spent_between

_WITHOUT_TENSORS = words("numpy scipy math cv2 PIL pandas sklearn skimage h5py json os")
_PLAIN_BUILTINS = words("len int float bool range str")
_ITERATING = words("tqdm iter")
_ATTACHING = words("requires_grad_ register_hook retain_grad")
_FLAGS = words("requires_grad data grad")
_HOLDERS = ("Sequential", "Parallel")
_PLAIN_KINDS = (Kind.NUMBER, Kind.ARRAY, Kind.SHAPE, Kind.STRING, Kind.NONE)


class Edits(Flag):
    """What may happen to a tensor object, beyond a change of its elements."""

    NONE = 0
    ATTACHED = auto()  # it is given a graph, or goes where that cannot be seen
    RESHAPED = auto()  # it is given other sizes or other memory


@per_round(on_cycle=False)
def is_graphless(module: Module, node: ast.AST) -> bool:
    """Whether the value certainly needs no gradient. Numbers and arrays count."""
    return follow([Place(module, node)], _computed_from, until=lambda trail: trail.lost).is_complete


def was_plain_tensor(module: Module, data: ast.expr) -> bool:
    """Whether the code is stated to be older than PyTorch 0.4, whose `Variable` refused anything with a graph."""
    function = module.function_of(data)
    if not is_stated_before(module, (0, 4)) or (function and is_run_by_autograd(Site(module, function))):
        return False
    return not sources_of(Site(module, data)).trainable


def _computed_from(value: Place) -> Iterator[Place | Mark]:
    """The values that could lend this one a graph: its operands, and what is written into it."""
    trail = comes_from(value.site, _through_progress_bars, value.slots)
    operands = [_operands(module, node, bool(slots)) for module, node, slots in trail.ends]
    if None in operands or not all(_is_known_attribute(*place.site) for place in trail.lost):
        yield from [] if values_of(*value.site).certainly(*_PLAIN_KINDS) else [Mark.LOST]
        return
    for maker, earlier in zip(trail.ends, operands, strict=True):
        yield from earlier or ()
        if not is_literal(maker.node) and not _can_have_no_graph(*maker.site):
            edits, written = _edits(maker)
            yield from [Mark.LOST] if Edits.ATTACHED in edits else written


def _is_known_attribute(module: Module, node: ast.AST) -> bool:
    if not isinstance(node, ast.Attribute) or is_target(node):
        return False
    return node.attr in SIZE_QUERIES or node.attr == "T" or is_tensor_data(module, node)


def _through_progress_bars(module: Module, node: ast.AST) -> ast.AST | None:
    match node:
        case ast.Call(func, [iterated, *_]) if last_name(func) in _ITERATING and qualified_name(module, func):
            return iterated
    return None


def _can_have_no_graph(module: Module, node: ast.AST) -> bool:
    """Whether it is no tensor, or one of integers or booleans."""
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.Compare) or last_name(node) in SIZE_QUERIES
    package, _, name = (qualified_name(module, node.func) or "").partition(".")
    if package in _WITHOUT_TENSORS or (package == "builtins" and name in _PLAIN_BUILTINS):
        return True
    facts = OPERATIONS.get(operation.name) if (operation := as_operation(module, node)) else None
    if not facts or facts.is_differentiable or last_name(node.func) in ("grad", "grad_fn"):
        return False
    return facts.element in ("bool", "index", "cast") or facts.memory in ("query", "read", "array")


def _operands(module: Module, node: ast.AST, is_item: bool) -> list[Place] | None:
    """What the expression passes a graph on from. None if it may have one of its own."""
    if isinstance(node, ast.Constant) or _can_have_no_graph(module, node):
        return []
    if update := module.update_of(node):
        earlier = _before_update(module, update)
        return [*earlier, Place(module, update.value)] if earlier else None
    match node:
        case ast.Attribute(owner, name) if _is_known_attribute(module, node):
            return [Place(module, owner)] if name == "T" else []
        case ast.Attribute() | ast.Name():
            return [] if (qualified_name(module, node) or "").partition(".")[0] in _WITHOUT_TENSORS else None
        case ast.Subscript(value) | ast.UnaryOp(operand=value):
            return [Place(module, value)]
        case ast.BinOp(left, _, right):
            return [Place(module, left), Place(module, right)]
        case ast.List() | ast.Tuple() | ast.ListComp():
            return [Place(module, node, (None,))]
        case ast.Dict(keys) if all(keys):
            return [Place(module, node, (None,))]
        case ast.Call():
            return _call_operands(module, node, is_item)
    return None


def _before_update(module: Module, update: ast.AugAssign) -> list[Place]:
    bindings = reaching(module, update.target) if isinstance(update.target, ast.Name) else []
    return [Place(module, binding.node) for binding in bindings]


def _call_operands(module: Module, call: ast.Call, is_item: bool) -> list[Place] | None:
    if wrapper := wrappers(module).get(call):
        return [] if truth(wrapper.requires_grad) is False and not has_unpacking(call) else None
    if is_factory(module, call):
        return []
    name = qualified_name(module, call.func) or ""
    if name.startswith("torch.utils.data") and name.endswith(".DataLoader"):
        dataset, collate = argument(call, 0, "dataset"), argument(call, 6, "collate_fn")
        if not dataset or (collate and _brings_in_weights(Site(module, collate))):
            return None
        return _kept_by_dataset(Site(module, dataset))
    if name in ("builtins.next", "builtins.list", "builtins.tuple") and len(call.args) == 1:
        return [Place(module, call.args[0], (None,))]
    if is_item and (items := _yielded(module, call)):
        return items
    if has_unpacking(call) or keyword(call, "out") or truth(argument(call, None, "requires_grad")) is not False:
        return None
    given = [Place(module, value) for value in passed_values(call)]
    if is_constructor(module, call):
        return given
    if not (operation := as_operation(module, call)) or operation.name in _ATTACHING:
        return None
    facts = OPERATIONS.get(operation.name.removesuffix("_"))
    if facts and facts.memory == "detached":
        return []
    if operation.name in SAME_MEMORY | RESHAPERS - {"set_"} or operation.name in ("repeat", "astype"):
        return [Place(module, operation.operand)]
    if not facts and operation.is_function:
        return None
    return [Place(module, operation.operand), *given]


def _yielded(module: Module, call: ast.Call) -> list[Place]:
    """The items of a generator, or of an instance of a class of the project."""
    sources = [invocation.function for invocation in callees(module, call)]
    items: list[Site] = []
    for cls in classes_of(Site(module, call)):
        sources += filter(None, [find_member(cls, "__iter__")])
        getters = filter(None, (find_member(cls, name) for name in ("__next__", "next", "__getitem__")))
        items += [item for get in getters if isinstance(get.node, FunctionNode) for item in returned_values(get)]
    for where, function in sources:
        yields = [node for node in walk(function) if isinstance(node, ast.Yield | ast.YieldFrom) and node.value]
        items += [Site(where, node.value) for node in yields if node.value and body_of(where, node) is function]
    return [Place(*item) for item in items]


def _brings_in_weights(function: Site) -> bool:
    made = [source for source in origins(function) if isinstance(source.node, FunctionNode | ast.Lambda)]
    return any(sources_of(result).trainable for source in made for result in returned_values(source))


def _kept_by_dataset(dataset: Site) -> list[Place] | None:
    """Tensors that are put into a data set by hand keep their graph through the loader."""
    kept: list[Place] = []
    for module, node in origins(dataset, True):
        if last_name(node) == "dataset":
            kept.append(Place(module, getattr(node, "value", node), (None,)))
        elif not isinstance(node, ast.Call) or last_name(node.func) in ("list", "zip"):
            kept.append(Place(module, node, (None,)))
        elif last_name(node.func) == "TensorDataset":
            kept += [Place(module, tensor) for tensor in node.args]
        elif any(sources_of(Site(module, given)).trainable for given in node.args):
            return None
    return kept


def edits_of(module: Module, value: ast.AST) -> Edits:
    """What may happen to the object that an expression gives, from there on."""
    edits, written = _edits(Place(module, value))
    if not all(is_graphless(*place.site) for place in written):
        edits |= Edits.ATTACHED
    dtype = values_of(module, value).dtype if Edits.ATTACHED in edits else None
    return edits & ~Edits.ATTACHED if dtype and not dtype.is_floating else edits


def is_reshaped_elsewhere(module: Module, call: ast.Call, data: ast.expr) -> bool:
    """Whether any holder of this graphless tensor may give it other sizes while the call's result is in use."""
    makers = comes_from(Site(module, data), _to_same_object).ends
    reshaped = [maker for maker in makers if Edits.RESHAPED in _edits(maker)[0]]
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
def _edits(value: Place) -> tuple[Edits, Sequence[Place]]:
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
        for earlier in (*stores, *(place.site for place in _before_update(module, update))):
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
    if name in _ATTACHING or (isinstance(parent, ast.keyword) and parent.arg == "out"):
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
