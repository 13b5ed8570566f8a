"""The inputs that `forward` edits, and the tensors that it leaves for `backward`."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from gradfix.analysis.functions.boundary import (
    gradients_for,
    is_dirty_input,
    is_left_to_forward,
    is_state,
    is_tensor_input,
    kept_for_backward,
    passed_to,
    tensor_parameters,
)
from gradfix.analysis.graph import Slots, key_of, origins, position_in
from gradfix.analysis.memory import Alias, Mutation, aliases, is_tuple, mutations, parameter_alias
from gradfix.analysis.names import AutogradFunction, Method
from gradfix.analysis.syntax import Module, Site, may_follow
from gradfix.analysis.values import Kind, values_of


class InputEdits(NamedTuple):
    """The edits of one input. `saved_at` is where `forward` saves it before one of them."""

    parameter: ast.arg
    input: Alias
    edits: list[Mutation]
    saved_at: ast.AST | None

    @property
    def is_certain(self) -> bool:
        """Whether the input is always a tensor, so that it can be cloned."""
        return not values_of(*self.input.site).without(Kind.TENSOR, Kind.UNKNOWN).each


def unmarked_edits(function: AutogradFunction, forward: Method) -> Iterator[InputEdits]:
    """The inputs in the graph that `forward` edits and does not mark dirty."""
    module = forward.module
    for parameter in tensor_parameters(forward) if function.backward else ():
        start = parameter_alias(module, parameter)
        edits = [edit for edit in mutations(start) if edit.likely and _edits_tensor(edit)]
        if not edits or is_dirty_input(function, parameter) or not is_tensor_input(function, parameter):
            continue
        local = [alias for alias in aliases(start) if alias.likely]
        saves = [alias.node for alias in (*passed_to(local, "save_for_backward"), *kept_for_backward(function, local))]
        early = [save for save in saves if any(may_follow(module, save, edit.node) for edit in edits)]
        is_harmless = not gradients_for(function, parameter) and is_left_to_forward(function, parameter)
        if early or not (is_harmless or is_state(function, parameter)):
            yield InputEdits(parameter, start, edits, early[0] if early else None)


def _edits_tensor(edit: Mutation) -> bool:
    values = values_of(*edit.alias.site)
    return bool(edit.alias.slots) or values.seen_as(Kind.TENSOR, Kind.ARRAY, Kind.UNKNOWN)


class SavedTensor(NamedTuple):
    """A tensor that `forward` leaves for `backward`: where it is put, and where `backward` reads it."""

    saved: Site
    reads: list[Alias]


def saved_tensors(function: AutogradFunction, backward: Method) -> Iterator[SavedTensor]:
    module = backward.module
    for method in filter(None, (function.forward, function.setup_context)):
        for call in method.context_calls("save_for_backward"):
            for value in call.args:
                slots = (None if isinstance(value, ast.Starred) else position_in(call.args, value),)
                reads = backward.context_attributes("saved_tensors", "saved_variables")
                saved = value.value if isinstance(value, ast.Starred) else value
                yield SavedTensor(Site(method.module, saved), [Alias(module, read, slots=slots) for read in reads])
        for store in method.context_attributes():
            if isinstance(store.ctx, ast.Store) and (reads := backward.context_attributes(store.attr)):
                own = [read for read in reads if isinstance(read.ctx, ast.Load) or module.update_of(read)]
                for kept, place in _kept_items(method.module, store):
                    yield SavedTensor(kept, [Alias(module, read, slots=place) for read in own])


def _kept_items(module: Module, store: ast.Attribute) -> list[tuple[Site, Slots]]:
    """The tensors that `ctx.name = ...` keeps, each with its place if they are in a tuple, list or dictionary."""
    found: list[tuple[Site, Slots]] = []
    for home, value in origins(Site(module, store)):
        if isinstance(value, ast.Tuple | ast.List):
            found += [(Site(home, item), (position_in(value.elts, item),)) for item in value.elts]
        elif isinstance(value, ast.Dict):
            found += [(Site(home, item), (key_of(key),)) for key, item in zip(value.keys, value.values, strict=True)]
        elif isinstance(value, ast.ListComp | ast.DictComp) or is_tuple(Site(home, value)):
            found.append((Site(home, value), (None,)))
    return found or [(Site(module, store), ())]
