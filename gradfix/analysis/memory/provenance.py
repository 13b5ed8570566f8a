"""Follows a tensor back to where its memory comes from."""

import ast
from enum import Enum, auto
from typing import NamedTuple

from gradfix.analysis.graph import (
    Invocation,
    Slots,
    applications_at,
    direct_sources,
    follow,
    key_of,
    keys_match,
    origins,
    packed_from,
    possible_callees,
    results_of,
    returned_values,
)
from gradfix.analysis.limits import DEEPEST_NESTING
from gradfix.analysis.memory.aliases import Alias, next_aliases
from gradfix.analysis.memory.mutations import input_editors, is_passing_layer
from gradfix.analysis.memory.views import SPLITS, TENSOR_METHODS, Link, may_return_hidden_view, returns_tuple, sharing
from gradfix.analysis.names import function_around, qualified_name
from gradfix.analysis.syntax import (
    Module,
    Site,
    answer_so_far,
    body_of,
    called_name,
    contradict,
    facts_at,
    has_decorator,
    is_tangled,
    is_target,
    last_name,
    may_follow,
    mentions_like,
    passed_values,
    per_round,
    reaching,
    tensor_facts,
)
from gradfix.analysis.torch_ops import library_name
from gradfix.analysis.values import Kind, values_of

# Calls whose result something else holds too.
_LOOKUPS = frozenset({
    "getattr", "next", "get", "pop", "setdefault", "items", "values", "Parameter", "parameters", "named_parameters",
    "buffers", "named_buffers", "get_parameter", "get_buffer", "state_dict",
})  # fmt: skip
_MAKE_TUPLES = SPLITS | {"tuple", "list"}


class Birth(Enum):
    FRESH = auto()
    PARAMETER = auto()
    APPLICATION = auto()  # the result of a custom Function
    UNKNOWN_CALL = auto()
    OUTSIDE = auto()  # an attribute, a global, or whatever else outlives the function


class Source(NamedTuple):
    """`route` holds the place where the trail leaves each function, from the first one to the birthplace.

    `link` is the last step on the way here that made a new tensor object.
    """

    birth: Birth
    link: Link
    route: tuple[Alias, ...]

    @property
    def is_view(self) -> bool:
        return self.link is Link.VIEW


@per_round(on_cycle=())
def sources(start: Alias) -> tuple[Source, ...]:
    """Where the memory of an expression, or of what it holds in `slots`, may come from. Helpers are seen through."""
    found: list[Source] = []

    def earlier(alias: Alias) -> list[Alias]:
        # Each update in a chain of views is asked about, and need not walk the chain again.
        if (known := answer_so_far(sources, alias._replace(link=Link.SAME))) is not None:
            found.extend(source._replace(link=_last_link(alias.link, source.link)) for source in known)
            return []
        steps = _call_steps(alias, alias.node) if isinstance(alias.node, ast.Call) else _steps(alias)
        found.extend(step for step in steps if isinstance(step, Source))
        return [step for step in steps if isinstance(step, Alias) and len(step.slots) <= DEEPEST_NESTING]

    follow([start], earlier, is_local=True)
    return tuple(dict.fromkeys(found))


def _back(alias: Alias, node: ast.AST, slots: Slots, link: Link = Link.SAME) -> Alias:
    return Alias(alias.module, node, _last_link(alias.link, link), slots)


def _last_link(later: Link, earlier: Link) -> Link:
    return later if later > Link.CONVERTED else max(later, earlier)


def _born(alias: Alias, birth: Birth, packed: bool = False) -> Source:
    """Slots that no container accounts for are indexes into a tensor, which make a view."""
    slots = alias.slots[:1] if packed else ()
    link = _last_link(alias.link, Link.VIEW if slots != alias.slots else Link.SAME)
    return Source(birth, link, (Alias(alias.module, alias.node, slots=slots),))


def _steps(alias: Alias) -> list[Alias | Source]:
    module, node = alias.site
    slots = alias.slots
    if isinstance(node, ast.arg):
        return [_born(alias, Birth.PARAMETER, packed=module.is_vararg(node))]
    is_stored = is_target(node) and not module.update_of(node)
    is_tensor_index = isinstance(node, ast.Subscript) and not is_stored and not sharing(module, node)
    if not is_tensor_index and (is_stored or not is_target(node)) and (parts := packed_from(module, node, slots)):
        return [_back(alias, *part) for part in parts]
    if is_stored:
        return [_born(alias, Birth.OUTSIDE)]
    match node:
        case ast.Name(name) if not slots and contradict(facts_at(module, node), tensor_facts(name)):
            return []
        case ast.Name():
            bindings, body = reaching(module, node), body_of(module, node)
            if is_tangled(module, bindings):
                return [_born(alias.at(bindings[0].node), Birth.OUTSIDE)]
            if {body_of(module, binding.node) for binding in bindings} == {body}:
                return [_back(alias, binding.node, slots) for binding in bindings]
            return [_born(alias, Birth.OUTSIDE)]
        case ast.IfExp() | ast.BoolOp() | ast.NamedExpr():
            return [_back(alias, choice.node, slots) for choice in direct_sources(alias.site)]
        case ast.Subscript(value, index) if not is_tensor_index:
            is_element = not isinstance(index, ast.Slice | ast.Tuple)
            return [_back(alias, value, (key_of(index), *slots)) if is_element else _back(alias, value, (), Link.VIEW)]
        case ast.Attribute() if step := sharing(module, node):
            return [_back(alias, step.operand, (), step.link)]
        case ast.Attribute():
            stores = [store for store in mentions_like(module, node) if is_target(store) and store is not node]
            earlier = [_back(alias, store, slots) for store in stores if may_follow(module, store, node)]
            return [_born(alias, Birth.OUTSIDE), *earlier]
    is_outside = isinstance(node, ast.List | ast.Dict | ast.DictComp | ast.stmt | ast.alias)
    return [_born(alias, Birth.OUTSIDE if is_outside else Birth.FRESH)]


def _call_steps(alias: Alias, call: ast.Call) -> list[Alias | Source]:
    module, slots = alias.module, alias.slots
    if step := sharing(module, call):
        return [_back(alias, step.operand, (), Link.VIEW if slots else step.link)]
    if library := library_name(module, call):
        if slots and library in ("builtins.list", "builtins.tuple") and call.args:
            return [_back(alias, call.args[0], slots)]
        looks_up = last_name(call.func) in _LOOKUPS or (slots and library.startswith("builtins."))
        return [_born(alias, Birth.OUTSIDE) if looks_up else _computed(alias, call)]
    if applied := applications_at(module, call):
        is_packed = any(is_tuple(value) for invocation in applied for value in returned_values(invocation.function))
        return [_born(alias, Birth.APPLICATION, is_packed), *_passed_through(alias, call)]
    if helpers := possible_callees(module, call):
        return [step for helper in helpers for step in _through_helper(alias, helper)]
    layer = Site(module, call.func)
    if call.args and (input_editors(layer) or is_passing_layer(layer)):
        return [_back(alias, call.args[0], slots)]
    if _asks_an_object(module, call):
        return [_born(alias, Birth.OUTSIDE)]
    return [_computed(alias, call) if _is_known_to_compute(module, call) else _born(alias, Birth.UNKNOWN_CALL)]


def _computed(alias: Alias, call: ast.Call) -> Source:
    link = Link.VIEW if may_return_hidden_view(call) else Link.SAME
    return _born(_back(alias, call, alias.slots, link), Birth.FRESH, packed=returns_tuple(call))


def _passed_through(alias: Alias, call: ast.Call) -> list[Alias]:
    """The arguments that a Function gives back in this slot."""
    return [
        _back(alias, argument, (), max(result.link, Link.VIEW))
        for argument in call.args
        for result in next_aliases(Alias(alias.module, argument))
        if result.node is call and all(map(keys_match, result.slots, alias.slots))
    ]


def _asks_an_object(module: Module, call: ast.Call) -> bool:
    """Whether this is a method of a container or another object, which may hand out a tensor that it keeps."""
    if not isinstance(call.func, ast.Attribute):
        return False
    defined = {definition.name for definition in module.nodes(ast.FunctionDef)}
    if call.func.attr in defined or call.func.attr in _LOOKUPS:
        return True
    if call.func.attr.removesuffix("_") in TENSOR_METHODS:
        return False
    is_in_function = function_around(module, call) and isinstance(call.func.value, ast.Name)
    is_own = last_name(call.func.value) in ("ctx", "self") or qualified_name(module, call.func)
    return bool(is_in_function and not is_own and values_of(module, call.func.value).seen_as(Kind.OTHER, Kind.MODULE))


def _is_known_to_compute(module: Module, call: ast.Call) -> bool:
    """Whether the call is of one of PyTorch's layers, or of a tensor's method."""
    func = call.func
    if isinstance(func, ast.Attribute) and last_name(func.value) not in ("ctx", "self"):
        return not qualified_name(module, func)
    return all(isinstance(made, ast.Call) and library_name(where, made) for where, made in origins(Site(module, func)))


def opaque_arguments(source: Source) -> list[Site]:
    """The arguments of the call that a tensor comes from, if that call cannot be read and may give one of them back."""
    module, call = source.route[-1].site
    if source.birth not in (Birth.FRESH, Birth.UNKNOWN_CALL) or not isinstance(call, ast.Call):
        return []
    if source.birth is Birth.FRESH:
        library = library_name(module, call)
        is_method = isinstance(call.func, ast.Attribute) and call.func.attr in TENSOR_METHODS
        if not library.startswith("torch.ops.") if library else is_method:
            return []
    return [Site(module, given.value if isinstance(given, ast.Starred) else given) for given in passed_values(call)]


def is_tuple(value: Site) -> bool:
    """Whether the value may be written as a tuple or list."""
    displays = ast.Tuple | ast.List | ast.ListComp
    return any(isinstance(made, displays) or called_name(made) in _MAKE_TUPLES for _, made in origins(value))


def _through_helper(alias: Alias, helper: Invocation) -> list[Alias | Source]:
    function = helper.function.node
    if isinstance(function, ast.FunctionDef) and any(has_decorator(function, name) for name in ("cache", "lru_cache")):
        return [_born(alias, Birth.OUTSIDE)]
    results = results_of(helper)
    is_packed = any(map(is_tuple, results)) or any(isinstance(slot, str) for slot in alias.slots[:1])
    here = Alias(alias.module, alias.node, slots=alias.slots[:1] if is_packed else ())
    found: list[Alias | Source] = []
    for source in (source for result in results for source in sources(Alias(*result, alias.link, alias.slots))):
        if source.birth is not Birth.PARAMETER:
            found.append(source._replace(route=(here, *source.route)))
            continue
        parameter = source.route[-1].node
        given = helper.argument_for(parameter) if isinstance(parameter, ast.arg) else None
        found.append(Alias(alias.module, given, source.link) if given else Source(Birth.OUTSIDE, source.link, (here,)))
    return found
