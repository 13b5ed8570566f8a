"""Which saved values move to which attribute."""

import ast
import keyword
from dataclasses import dataclass

from gradfix.analysis.functions import Context, never_has_gradient
from gradfix.analysis.graph import origins
from gradfix.analysis.names import class_of_method, find_member, function_of_method, self_attributes
from gradfix.analysis.syntax import Module, Site, assignment_targets, last_name
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions.saved_scalars.non_tensors import may_be_non_tensor
from gradfix.codemods.functions.saved_scalars.saving import unsavable

# For each saved value, the attribute that it moves to, or None if it stays.
Layout = tuple[str | None, ...]

READS = ("saved_tensors", "saved_variables")
_TAKEN_BY_PYTORCH = frozenset({
    *READS, "apply", "apply_boxed", "apply_jvp", "dirty_tensors", "mark_dirty", "mark_non_differentiable",
    "mark_shared_storage", "materialize_grads", "maybe_clear_saved_tensors", "metadata", "name", "needs_input_grad",
    "next_functions", "non_differentiable", "register_hook", "register_prehook", "requires_grad", "save_for_backward",
    "save_for_forward", "saved_for_forward", "set_materialize_grads", "to_save",
})  # fmt: skip
# A `*tensors` is tried with each of these lengths, and a rewrite must be the same for all of them.
_STAR_LENGTHS = range(24)


@dataclass(frozen=True)
class Save:
    """One `ctx.save_for_backward(...)`, with the attribute for each argument that moves."""

    module: Module
    call: ast.Call
    moved: dict[ast.expr, str]

    @property
    def layouts(self) -> list[Layout]:
        has_star = any(isinstance(given, ast.Starred) for given in self.call.args)
        return [self._layout(length) for length in (_STAR_LENGTHS if has_star else [0])]

    def _layout(self, star_length: int) -> Layout:
        groups = [
            (None,) * star_length if isinstance(given, ast.Starred) else (self.moved.get(given),)
            for given in self.call.args
        ]
        return tuple(name for group in groups for name in group)


def planned_saves(calls: list[tuple[Module, ast.Call]], context: Context) -> list[Save] | None:
    """What moves in each call. None if that cannot be told by position."""
    for module, call in calls:
        stars = [given for given in call.args if isinstance(given, ast.Starred)]
        if len(stars) > 1 or any(may_be_non_tensor(Site(module, star)) for star in stars):
            return None
        if any(_is_sometimes_a_tensor(Site(module, value)) for value in unsavable(module, call)):
            return None
    names: dict[tuple[int, int], str] = {}
    for module, call in calls:
        for position, value in enumerate(call.args):
            site = Site(module, value)
            if (len(call.args), position) not in names and (may_be_non_tensor(site) or _is_unknown_setting(site)):
                in_this_call = [name for (length, _), name in names.items() if length == len(call.args)]
                wanted = _wanted_name(call, position, context)
                names[len(call.args), position] = free_attribute(wanted, context, in_this_call)
    return [Save(module, call, _moved(module, call, names)) for module, call in calls]


def _is_sometimes_a_tensor(value: Site) -> bool:
    """On `ctx`, a tensor would lose autograd's check for edits, and its part in a second derivative."""
    sources = (value, *origins(value, True))
    results = [
        origin for origin in origins(value) if isinstance(origin.node, ast.Call) or not may_be_non_tensor(origin)
    ]
    return any(values_of(*source).seen_as(Kind.TENSOR) for source in sources) or any(
        values_of(*result).seen_as(Kind.UNKNOWN) for result in results
    )


def _is_unknown_setting(value: Site) -> bool:
    """An input of which nothing is known, except that it gets no gradient. Left in place, it could still raise."""
    module, node = value
    method = module.function_of(node) if isinstance(node, ast.Name) else None
    function = function_of_method(Site(module, method)) if method else None
    if not function or not function.forward or not values_of(*value).certainly(Kind.UNKNOWN):
        return False
    inputs: list[tuple[Site, ...]] = [
        (Site(function.forward.module, parameter),) for parameter in function.forward.parameters
    ]
    return origins(value) in inputs and never_has_gradient(function, inputs.index(origins(value)))


def _moved(module: Module, call: ast.Call, names: dict[tuple[int, int], str]) -> dict[ast.expr, str]:
    """A value also moves if another branch saves a number in its place, unless it is known to be a tensor."""
    slots = [(value, names.get((len(call.args), position))) for position, value in enumerate(call.args)]
    return {
        value: name
        for value, name in slots
        if name and not isinstance(value, ast.Starred)
        if may_be_non_tensor(Site(module, value)) or not values_of(module, value).seen_as(Kind.TENSOR)
    }


def _wanted_name(call: ast.Call, position: int, context: Context) -> str:
    """The variable that is saved, or else the one that `backward` unpacks it into."""
    value = call.args[position]
    targets = [target for module, read in context.named(*READS) for target in assignment_targets(module, read)]
    unpacked = [
        target.elts[position]
        for target in targets
        if isinstance(target, ast.Tuple) and len(target.elts) == len(call.args)
    ]
    own = value.func if isinstance(value, ast.Call) else value
    candidates = [value] * isinstance(value, ast.Name) + unpacked + [own]
    return next(filter(None, ((last_name(candidate) or "").strip("_") for candidate in candidates)), "constant")


def free_attribute(wanted: str, context: Context, also_taken: list[str]) -> str:
    taken = {*_TAKEN_BY_PYTORCH, *also_taken, *(last_name(site.node) for site in context.attributes)}
    methods = {Site(module, method) for module, node in context.attributes if (method := module.function_of(node))}
    classes = {cls for site in methods if (cls := class_of_method(*site))}

    def is_taken(name: str) -> bool:
        return (
            not name.isidentifier()
            or name in taken
            or keyword.iskeyword(name)
            or any(find_member(site, name) or self_attributes(site, name) for site in classes)
        )

    name = f"saved_{wanted}" if is_taken(wanted) else wanted
    while is_taken(name):
        name += "_"
    return name
