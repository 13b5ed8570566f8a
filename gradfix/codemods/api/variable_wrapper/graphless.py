"""Proves that a value is outside any graph, and that it stays there."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_stated_before
from gradfix.analysis.gradients import is_run_by_autograd, sources_of
from gradfix.analysis.graph import (
    Mark,
    Place,
    callees,
    classes_of,
    comes_from,
    follow,
    origins,
    returned_values,
)
from gradfix.analysis.names import find_member, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    body_of,
    has_unpacking,
    is_literal,
    is_target,
    keyword,
    last_name,
    passed_values,
    per_round,
    walk,
)
from gradfix.analysis.torch_ops import OPERATIONS, RESHAPERS, as_operation, words
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.volatile import (
    SAME_MEMORY,
    SIZE_QUERIES,
    is_constructor,
    is_factory,
    truth,
    wrappers,
)
from gradfix.codemods.api.variable_wrapper.edits import ATTACHING, Edits, before_update, edits_and_writes
from gradfix.codemods.api.variable_wrapper.exposure import is_tensor_data

_WITHOUT_TENSORS = words("numpy scipy math cv2 PIL pandas sklearn skimage h5py json os")
_PLAIN_BUILTINS = words("len int float bool range str")
_ITERATING = words("tqdm iter")
_PLAIN_KINDS = (Kind.NUMBER, Kind.ARRAY, Kind.SHAPE, Kind.STRING, Kind.NONE)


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
            edits, written = edits_and_writes(maker)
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
        earlier = before_update(module, update)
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
    if not (operation := as_operation(module, call)) or operation.name in ATTACHING:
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
    edits, written = edits_and_writes(Place(module, value))
    if not all(is_graphless(*place.site) for place in written):
        edits |= Edits.ATTACHED
    dtype = values_of(module, value).dtype if Edits.ATTACHED in edits else None
    return edits & ~Edits.ATTACHED if dtype and not dtype.is_floating else edits
