"""What callers pass through a Function that gives its input back, and what they do to it afterwards."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from gradfix.analysis.age import is_old
from gradfix.analysis.functions import Output
from gradfix.analysis.gradients import is_run_by_autograd, makes_leaf, paths_from, runs_untracked
from gradfix.analysis.graph import (
    ADDING_METHODS,
    Mark,
    Place,
    Trail,
    applications,
    attribute_definitions,
    class_of_context,
    classes_of,
    comes_from,
    destinations,
    follow,
    goes_to,
    is_buffer,
    origins,
    possible_callees,
)
from gradfix.analysis.memory import (
    Alias,
    Birth,
    Link,
    aliases,
    aliases_with_helpers,
    comes_after_backward,
    layers_in,
    mutations,
    parameter_alias,
    sharing,
    sources,
)
from gradfix.analysis.names import AutogradFunction, apply_references, class_of_self, qualified_name, references
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    assigned_value,
    assignment_targets,
    body_of,
    called_name,
    is_target,
    keyword,
    last_name,
    may_follow,
    per_round,
    walk,
)
from gradfix.analysis.torch_ops import PARAMETER_LISTINGS
from gradfix.analysis.values import Kind, values_of

_STORAGE = ("storage", "untyped_storage")
# These tell which memory a tensor has, or reach the memory around it.
_ADDRESSING = (*_STORAGE, "data_ptr", "storage_offset", "as_strided", "is_set_to", "_base", "_is_view")
_LOOKUPS = ("get", "pop", "getattr", "next")
_RECURRENT = ("RNN", "GRU", "LSTM", "LSTMCell")
_WEIGHTS = (*PARAMETER_LISTINGS, "buffers", "named_buffers")
_UPDATES = ("step", "backward", "load_state_dict")
_CONSTRUCTORS = ("__init__", "reset_parameters")


def gets_any_value(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether the Function is put on values of unknown kind. Old PyTorch let it return only tensors.

    An old idiom does not outweigh a use on every entry of a dictionary.
    """
    assert function.forward
    module = function.forward.module
    if is_old(module) and not any(
        use.module.enclosing(use.node, ast.DictComp) for use in apply_references(function.cls)
    ):
        return False
    given = origins(Site(module, parameter), True)
    if values_of(module, parameter).certainly(Kind.TENSOR):
        return any(getattr(value.node, "attr", None) == "grad" for value in given)
    places = [place for use in apply_references(function.cls) for place in destinations(use)]
    calls = [call for home, node in places if (call := home.call_taking(node))]
    is_mapped = any("map" in (last_name(call.func) or "") or "apply" in (last_name(call.func) or "") for call in calls)
    return is_mapped or any(map(_is_of_unknown_kind, given))


def _is_of_unknown_kind(value: Site) -> bool:
    """Whether it is an item, a field or a foreign result. What a layer or arithmetic gives passes for a tensor."""
    module, node = value
    if not values_of(module, node).seen_as(Kind.UNKNOWN):
        return False
    match node:
        case ast.Call(ast.Name(), [ast.Starred(), *_]):  # a wrapper of any function
            return True
        case ast.Call(func):
            name = qualified_name(module, func)
            return last_name(func) in _LOOKUPS or bool(name and not name.startswith("torch"))
        case ast.Subscript(_, index):
            return not isinstance(index, ast.Slice | ast.Tuple)
        case ast.Name() if isinstance(unpacking := module.statement_of(node), ast.Assign):
            # The later results of a layer are often optional, or a tuple of states.
            is_first = getattr(module.parent(node), "elts", [node])[0] is node and isinstance(unpacking.value, ast.Call)
            return not is_first or _is_of_unknown_kind(Site(module, unpacking.value))
        case ast.arg() if isinstance(function := body_of(module, node), ast.FunctionDef):
            if function.name == "forward":
                return _follows_a_tuple(Site(module, function))
            return any(references(Site(module, function)))
        case ast.arg():
            return True
    return isinstance(node, ast.Name | ast.Attribute | ast.Starred | ast.keyword)


def _follows_a_tuple(forward: Site) -> bool:
    """Whether a `Sequential` has the layer behind one that gives several results."""
    cls = forward.module.enclosing(forward.node, ast.ClassDef)
    for module, mention in references(Site(forward.module, cls)) if cls else ():
        stacks = [above for above in module.ancestors(mention) if called_name(above) == "Sequential"]
        for before, layer in pairwise(layers_in(module, stacks[-1]) if stacks else ()):
            if module.contains(layer, mention) and _gives_a_tuple(Site(module, before)):
                return True
    return False


def _gives_a_tuple(layer: Site) -> bool:
    methods = [method for cls in classes_of(layer) for method in attribute_definitions(cls, "forward")]
    results = [part.value for method in methods for part in walk(method.node) if isinstance(part, ast.Return)]
    is_recurrent = any(called_name(made.node) in _RECURRENT for made in origins(layer))
    return is_recurrent or any(isinstance(result, ast.Tuple) for result in results)


def is_filled_later(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether an input's storage may be written outside the graph after `forward`, so that a clone would go stale."""
    assert function.forward
    if any(map(_is_written_behind, aliases_with_helpers(parameter_alias(function.forward.module, parameter)))):
        return True
    given = Site(function.forward.module, parameter)
    history = comes_from(given, _viewed)
    makers = [
        place.site for place in history.steps if not place.slots and (place in history.ends or _wrapped(place.node))
    ]
    uses = [end for maker in makers for end in goes_to(maker).ends if not end.slots]
    holders = [Alias(*use.site) for use in uses] + list(_same_attributes(history))
    # The calls by which the tensor reaches `forward`, and the statements that lead there.
    passes = [step.site for step in history.steps if step.module.call_taking(step.node)]
    is_cut = any((step := sharing(*place.site)) and step.link > Link.VIEW for place in history.steps)
    writes = [write for holder in dict.fromkeys(holders) for write in _hidden_writes(holder, is_cut)]
    writes = [write for write in writes if not is_run_by_autograd(Site(write.module, body_of(*write)))]
    if any(_may_run_after(write, passes) for write in writes):
        return True
    is_lasting = any(
        isinstance(place.node, ast.Attribute) or called_name(place.node) in _WEIGHTS for place in history.steps
    )
    return any(_is_in_flight(holder) or _shares_with_an_attribute(holder) for holder in holders) or (
        is_lasting and _is_followed_by_a_fill(passes)
    )


def must_share_memory(function: AutogradFunction, output: Output, inputs: list[ast.arg]) -> bool:
    """Whether a caller could tell a clone from the result: by its address, or by a write that is seen through both."""
    assert function.forward
    trails = [goes_to(call.site, _view_of, output.slots) for call in applications(function)]
    places = [place for trail in trails for place in trail.steps]
    kept = _read_by_name(places)
    uses = [Alias(*place.site) for place in places if not place.slots] + [use for read in kept for use in aliases(read)]
    if any(_is_addressed(*use.site) for use in uses) or any(any(_hidden_writes(read, False)) for read in kept):
        return True
    weights = [Site(function.forward.module, parameter) for parameter in inputs]
    is_read_late = any(_follows_a_step(use.site, places) for use in uses if not is_target(use.node))
    return (is_read_late or any(map(_outlives_a_load, places))) and any(map(_may_be_a_weight, weights))


def _view_of(module: Module, node: ast.AST) -> ast.AST | None:
    outer = module.call_taking(node) or module.call_of(module.parent(node)) or module.parent(node)
    step = None if is_target(outer) else sharing(module, outer)
    return outer if step and step.operand is node and not _is_addressed(module, node) else None


def _is_addressed(module: Module, tensor: ast.AST) -> bool:
    return (module.attribute_of(tensor) or called_name(module.call_taking(tensor))) in _ADDRESSING


def _read_by_name(places: list[Place]) -> list[Alias]:
    """Where an attribute that keeps the value may be read from an object of unknown class."""
    stores = [(place, target) for place in places for target in assignment_targets(*place.site)]
    return [
        Alias(module, read, slots=place.slots)
        for place, store in stores
        if isinstance(store, ast.Attribute)
        for module in place.project.modules_mentioning(store.attr)
        for read in module.attributes(store.attr)
        if not is_target(read) and not classes_of(Site(module, read.value)) and not qualified_name(module, read)
    ]


def _outlives_a_load(result: Place) -> bool:
    """Whether a constructor keeps the result, in a project that fills models from checkpoints."""
    is_kept = any(isinstance(target, ast.Attribute) for target in assignment_targets(*result.site))
    is_made_once = is_kept and getattr(body_of(*result.site), "name", None) in _CONSTRUCTORS
    return is_made_once and result.project.has_name("load_state_dict")


@per_round(on_cycle=[])
def _weight_updates(body: Site) -> list[ast.Call]:
    """The calls in a function that train or load weights, themselves or in a helper."""
    module = body.module
    calls = [node for node in walk(body.node) if isinstance(node, ast.Call) and body_of(module, node) is body.node]
    return [call for call in calls if called_name(call) in _UPDATES or _is_updating_helper(module, call)]


def _is_updating_helper(module: Module, call: ast.Call) -> bool:
    is_for_effect = isinstance(module.parent(call), ast.Expr)
    return is_for_effect and any(_weight_updates(helper.function) for helper in possible_callees(module, call))


def _follows_a_step(use: Site, places: list[Place]) -> bool:
    """Whether weights may change between the call that brings the value into a function and this use of it."""
    module, body = use.module, body_of(*use)
    steps = _weight_updates(Site(module, body))
    calls = (place.node for place in places if isinstance(place.node, ast.Call) and body_of(*place.site) is body)
    made = next((call for call in calls if not sharing(module, call)), None) if steps else None
    return any(
        may_follow(module, step, use.node, made) and (not made or may_follow(module, made, step, made))
        for step in steps
    )


def _may_be_a_weight(parameter: Site) -> bool:
    steps = [place.site for place in comes_from(parameter, _viewed).steps]
    if any(last_name(getattr(node, "func", node)) in ("weight", "bias", "Parameter", *_WEIGHTS) for _, node in steps):
        return True
    if any(isinstance(node, ast.Attribute) and is_buffer(module, node.attr) for module, node in steps):
        return True
    return any(makes_leaf(*step) and paths_from(step).reaches_optimizer for step in steps)


def _is_followed_by_a_fill(passes: list[Site]) -> bool:
    """Whether the layer goes on to write through some `.data`. Too many ways lead to a weight to say whose it is."""

    def called(place: Site) -> list[Site | Mark]:
        module, node = place
        if isinstance(node, ast.Attribute):
            return [Mark.END] if node.attr == "data" and any(mutations(Alias(module, node))) else []
        functions = [callee.function for callee in possible_callees(module, node)] if isinstance(node, ast.Call) else []
        return [
            Site(home, part)
            for home, function in functions
            if getattr(function, "name", "") != "forward"
            for part in _steps_in(function)
        ]

    methods = [
        (place, method)
        for place in passes
        if (method := place.module.function_of(place.node)) and method.name == "forward"
    ]
    later = [
        Site(module, part)
        for (module, given), method in methods
        for part in _steps_in(method)
        if may_follow(module, given, part, given)
    ]
    return bool(follow(later, called, until=lambda trail: trail.ends).ends)


def _steps_in(function: ast.AST) -> list[ast.AST]:
    return [part for part in walk(function) if isinstance(part, ast.Call | ast.Attribute)]


def _viewed(module: Module, node: ast.AST) -> ast.AST | None:
    is_slice = isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice | ast.Tuple)
    step = sharing(module, node) if is_slice or isinstance(node, ast.Call | ast.Attribute) else None
    return step.operand if step else _wrapped(node)


def _wrapped(node: ast.AST) -> ast.AST | None:
    """The tensor whose memory a new parameter shares."""
    return argument(node, 0, "data") if isinstance(node, ast.Call) and last_name(node.func) == "Parameter" else None


def _same_attributes(history: Trail[Place]) -> Iterator[Alias]:
    """The other ways to an attribute: its name on an object of unknown class, and a loop over all parameters."""
    for module, node, _ in history.steps:
        if isinstance(node, ast.Attribute) and not is_target(node) and not sharing(module, node):
            yield from (Alias(module, other) for other in module.attributes(node.attr) if not is_target(other))
            yield from (Alias(module, call, slots=(None,)) for call in module.calls("parameters", "buffers"))


def _is_written_behind(alias: Alias) -> bool:
    """Whether `forward` starts a transfer into the tensor, or leaves it with other code than its own `backward`."""
    module, node = alias.site
    if isinstance(node, ast.Attribute) and is_target(node):
        return not class_of_context(module, node.value) and not class_of_self(module, node.value)
    call = module.call_taking(node)
    return _is_in_flight(alias) or bool(call and last_name(call.func) in ADDING_METHODS - {"add"})


def _is_in_flight(alias: Alias) -> bool:
    call = alias.module.call_taking(alias.node)
    is_started = call and (keyword(call, "async_op") or last_name(call.func) == "irecv")
    return bool(is_started) or alias.module.attribute_of(alias.node) in _STORAGE


def _shares_with_an_attribute(holder: Alias) -> bool:
    """Whether an object keeps the tensor's memory outside the graph, as in a flat buffer of all parameters."""
    module, data = holder.module, holder.module.parent(holder.node)
    if last_name(data) == "data" and is_target(data) and (value := assigned_value(module, data)):
        return any(source.is_view and source.birth is not Birth.FRESH for source in sources(Alias(module, value)))
    shared = [alias.node for alias in aliases(holder) if alias.link > Link.VIEW]
    return any(
        class_of_self(module, target.value)
        for node in shared
        for target in assignment_targets(module, node)
        if isinstance(target, ast.Attribute)
    )


def _hidden_writes(holder: Alias, is_cut: bool) -> Iterator[Site]:
    """The edits that autograd does not see, and the calls into other packages or threads that may be such edits."""
    for edit in mutations(holder):
        is_data = any(last_name(part) == "data" for part in walk(edit.write.node))
        if is_cut or edit.link > Link.VIEW or is_data or runs_untracked(*edit.write):
            yield edit.site
    for module, node in (alias.site for alias in aliases(holder)):
        call = module.call_taking(node)
        name = (qualified_name(module, call.func) or called_name(call)) if call else ""
        if call and (name.startswith(("torch.distributed.", "torch.ops.", "threading.")) or name == "submit"):
            yield Site(module, call)


def _may_run_after(write: Site, passes: list[Site]) -> bool:
    module, body = write.module, body_of(*write)
    beside = [place for place in passes if body_of(*place) is body]
    if not beside and body is module.tree:
        # A script writes between whole calls, which only a result that is kept outlives.
        calls = [(home, call) for home, node in passes if (call := home.call_taking(node))]
        return any(isinstance(target, ast.Attribute) for call in calls for target in assignment_targets(*call))
    if not beside:
        return getattr(body, "name", None) not in _CONSTRUCTORS
    return any(
        may_follow(module, place.node, write.node, place.node) and not comes_after_backward(place, write.node)
        for place in beside
    )
