"""What edits a tensor in place."""

import ast
from typing import NamedTuple

from gradfix.analysis.graph import classes_of, destinations, making_calls, origins
from gradfix.analysis.memory.aliases import Alias, aliases, is_container, receivers
from gradfix.analysis.memory.attribute_arguments import lent_aliases
from gradfix.analysis.memory.inplace_switches import is_switched_to_inplace
from gradfix.analysis.memory.layers import members, stays_empty
from gradfix.analysis.memory.views import INPLACE_POSITIONS, Link, inplace_flag
from gradfix.analysis.names import external_bases, find_member, qualified_name
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    called_name,
    integer,
    is_true,
    last_name,
    per_round,
    positional_parameters,
    same_code,
)
from gradfix.analysis.torch_ops import RESHAPERS, has_inplace_name

_NO_EDITS = frozenset({"requires_grad_", "detach_", "share_memory_", "rename_", "_coalesced_"})
_OPERATOR_METHODS = frozenset({"__iadd__", "__isub__", "__imul__", "__itruediv__", "__ipow__", "__setitem__"})
_OPERATOR_FUNCTIONS = frozenset({f"operator.{name.strip('_')}" for name in _OPERATOR_METHODS})
_ARRAY_METHODS = frozenset({"fill", "sort", "put", "itemset", "partition"})
_ARRAY_FUNCTIONS = frozenset({"copyto", "putmask", "place", "put", "put_along_axis", "fill_diagonal", "shuffle", "at"})
_ARRAY_OUT_POSITIONS = {
    **dict.fromkeys(("negative", "abs", "exp", "sqrt", "square", "sign", "tanh"), 1),
    **dict.fromkeys(("add", "subtract", "multiply", "divide", "maximum", "minimum", "power"), 2),
    "clip": 3,
}
_PASSING_LAYERS = frozenset({"Identity", "Flatten", "Unflatten", "Dropout", "Dropout1d", "Dropout2d", "Dropout3d"})


class Mutation(NamedTuple):
    """`node` is the statement or call that edits `alias`. `write` is the edit itself, which may be in a helper."""

    alias: Alias
    node: ast.AST
    write: Site
    link: Link
    likely: bool = True

    @property
    def site(self) -> Site:
        return Site(self.alias.module, self.node)


def edits_parameter(function: Site, parameter: ast.arg) -> bool:
    """Whether the function may edit, in place, the tensor that is passed for a parameter."""
    return bool(mutations(parameter_alias(function.module, parameter)))


def parameter_alias(module: Module, parameter: ast.arg) -> Alias:
    """The tensor in a parameter; for `*args`, any of them."""
    arguments = module.parent(parameter)
    is_packed = isinstance(arguments, ast.arguments) and parameter in (arguments.vararg, arguments.kwarg)
    return Alias(module, parameter, slots=(None,) if is_packed else ())


@per_round(on_cycle=())
def mutations(start: Alias) -> tuple[Mutation, ...]:
    """The places in its function that may edit a value, through any alias or helper, in the order of the text."""
    found = [edit for alias in aliases(start) for edit in _mutations_at(alias)]
    return tuple(sorted(found, key=lambda each: start.module.span(each.node)))


def _mutations_at(alias: Alias) -> list[Mutation]:
    if node := _direct_edit(alias):
        updates_data = isinstance(node, ast.AugAssign) and alias.module.attribute_of(alias.node) == "data"
        link = max(alias.link, Link.DETACHED) if updates_data else alias.link
        return [Mutation(alias, node, Site(alias.module, node), link, alias.likely)]
    passed = [(invocation.call, parameter) for invocation, parameter in receivers(alias)]
    passed += [*_mapped(alias), *lent_aliases(alias)]
    return [edit._replace(alias=alias, node=call) for call, parameter in passed for edit in mutations(parameter)]


def _mapped(alias: Alias) -> list[tuple[ast.Call, Alias]]:
    """The parameter of `f` that each tensor becomes in `map(f, tensors)`."""
    call = alias.module.call_taking(alias.node) if alias.slots else None
    if not call or last_name(call.func) != "map" or call.args[1:2] != [alias.node]:
        return []
    return [
        (call, Alias(module, parameter, alias.link, alias.slots[1:], alias.likely))
        for module, function in origins(Site(alias.module, call.args[0]))
        if isinstance(function, FunctionNode | ast.Lambda)
        for parameter in positional_parameters(function)[:1]
    ]


def _direct_edit(alias: Alias) -> ast.AST | None:
    module, node = alias.site
    if call := module.call_taking(node):
        return call if _call_edits(alias, call) else None
    match parent := None if alias.slots else module.parent(node):
        case ast.AugAssign(target, operator) if target is node and not isinstance(operator, ast.MatMult):
            return parent
        case ast.Subscript(value, index, ast.Store()) if value is node:
            is_key = isinstance(index, ast.Constant) and isinstance(index.value, str)
            return None if is_key or is_container(module, value) else module.statement_of(parent)
        case ast.Attribute(_, "data" | "real" | "imag" | "T", ast.Store()):
            statement = module.statement_of(parent)
            swaps_memory = parent.attr == "data" and not isinstance(statement, ast.AugAssign)
            return None if swaps_memory and alias.link > Link.CONVERTED else statement
        case ast.Attribute(value, "copy_") if (call := module.call_of(parent)) and call.args:
            return None if same_code(value, call.args[0]) else call
        case ast.Attribute(_, name) if _method_edits(name, alias.link):
            return module.call_of(parent) or _call_of_bound(module, parent)
    return None


def _call_of_bound(module: Module, method: ast.Attribute) -> ast.Call | None:
    """The `update(2)` after `update = x.mul_`."""
    calls = [module.call_of(place.node) for place in destinations(Site(module, method)) if place.module is module]
    return next(filter(None, calls), None)


def _method_edits(name: str, link: Link) -> bool:
    if name in RESHAPERS:
        return link <= Link.CONVERTED
    if link is Link.ARRAY and name in _ARRAY_METHODS:
        return True
    return name in _OPERATOR_METHODS or (has_inplace_name(name) and name not in _NO_EDITS)


def _call_edits(alias: Alias, call: ast.Call) -> bool:
    module, node = alias.site
    name = qualified_name(module, call.func)
    if argument(call, None, "out") is node and (name or not receivers(alias)):
        return True
    if not name:
        return not alias.slots and call.args[:1] == [node] and bool(input_editors(Site(module, call.func), False))
    ending = name.rpartition(".")[2]
    if name.startswith("numpy."):
        return argument(call, 0 if ending in _ARRAY_FUNCTIONS else _ARRAY_OUT_POSITIONS.get(ending)) is node
    if (argument(call, 0, "input") or argument(call, None, "tensor")) is not node:
        return False
    if name in _OPERATOR_FUNCTIONS:
        return True
    return _method_edits(ending, min(alias.link, Link.DETACHED)) or _may_be_set(module, inplace_flag(call, ending))


def _may_be_set(module: Module, flag: ast.expr | None) -> bool:
    return flag is not None and any(is_true(origin.node) for origin in origins(Site(module, flag), True))


@per_round(on_cycle=())
def input_editors(layer: Site, own_modules: bool = True) -> tuple[Site, ...]:
    """The in-place layers and edits that calling `layer` applies to its input. `own_modules` includes the project's."""
    found: list[Site] = []
    for module, node in origins(layer, True):
        if isinstance(node, ast.Name) and isinstance(loop := module.parent(node), ast.For):
            found += _listed_editors(Site(module, loop.iter), None)
        elif isinstance(node, ast.Subscript):
            found += _listed_editors(Site(module, node.value), integer(node.slice))
        elif called_name(node) == "Sequential":
            found += _first_editors(_members(Site(module, node)))
        elif isinstance(node, ast.Call) and _is_inplace_layer(module, node):
            found.append(Site(module, node))
    if own_modules:
        found += [edit.write for start in layer_inputs(layer) for edit in mutations(start) if edit.link <= Link.VIEW]
    return tuple(found)


def _listed_editors(listing: Site, index: int | None) -> list[Site]:
    lists = [_members(origin) for origin in origins(listing)]
    chosen = [layer for layers in lists for layer in (layers if index is None else layers[index:][:1] or layers)]
    return [editor for layer in chosen for editor in input_editors(layer)]


def _members(site: Site) -> list[Site]:
    return [Site(site.module, part) for part in members(site.module, site.node) if part is not site.node]


def _first_editors(layers: list[Site]) -> tuple[Site, ...]:
    for layer in layers:
        if (found := input_editors(layer)) or not is_passing_layer(layer):
            return found
    return ()


def layer_inputs(layer: Site) -> list[Alias]:
    """The input of `forward`, if the layer is one of the project's modules."""
    methods = [method for cls in classes_of(layer) if (method := find_member(cls, "forward"))]
    return [
        Alias(module, parameter)
        for module, node in methods
        if isinstance(node, FunctionNode)
        for parameter in positional_parameters(node)[1:2]
    ]


def is_passing_layer(layer: Site) -> bool:
    """Whether one of PyTorch's layers may give back its input, or a view of it."""
    made = [(origin, called_name(origin.node)) for origin in origins(layer, True)]
    return any(name in _PASSING_LAYERS or (name == "Sequential" and _only_passes(site)) for site, name in made)


def _only_passes(stack: Site) -> bool:
    names = [called_name(site.node) for site in _members(stack)]
    return _PASSING_LAYERS.issuperset(names) if names else stays_empty(stack)


def _is_inplace_layer(module: Module, call: ast.Call) -> bool:
    if own := classes_of(Site(module, call)):
        return any(_inherits_inplace_layer(cls, module, call) for cls in own)
    if is_switched_to_inplace(module, call):
        return True
    makers = making_calls(Site(module, call.func))
    return any(_sets_inplace(*maker) for maker in makers) or _sets_inplace(module, call, called_name(call))


def _sets_inplace(module: Module, call: ast.Call, layer_name: str = "") -> bool:
    return _may_be_set(module, argument(call, INPLACE_POSITIONS.get(layer_name.lower()), "inplace"))


def _inherits_inplace_layer(cls: Site, module: Module, construction: ast.Call) -> bool:
    """Whether it is a subclass such as `class Clipped(nn.Hardtanh)`, which keeps PyTorch's `forward`."""
    if find_member(cls, "forward"):
        return False
    calls = [construction]
    if init := find_member(cls, "__init__"):
        module = init.module
        calls = [call for call in module.calls("__init__") if module.contains(init.node, call)]
    return any(_sets_inplace(module, call, base.rpartition(".")[2]) for call in calls for base in external_bases(cls))
