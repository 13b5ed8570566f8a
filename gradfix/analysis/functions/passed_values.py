"""What callers pass through a Function that gives its input back, and what they do to it afterwards."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_old
from gradfix.analysis.gradients import is_run_by_autograd, runs_untracked
from gradfix.analysis.graph import (
    ADDING_METHODS,
    Place,
    Trail,
    class_of_context,
    comes_from,
    destinations,
    goes_to,
    origins,
)
from gradfix.analysis.memory import (
    Alias,
    Link,
    aliases,
    aliases_with_helpers,
    comes_after_backward,
    mutations,
    parameter_alias,
    sharing,
)
from gradfix.analysis.names import AutogradFunction, apply_references, class_of_self, qualified_name
from gradfix.analysis.syntax import Module, Site, body_of, is_target, keyword, last_name, may_follow, walk
from gradfix.analysis.values import Kind, values_of

_STORAGE = ("storage", "untyped_storage")
_LOOKUPS = ("get", "pop", "getattr", "next")
_CONSTRUCTORS = ("__init__", "reset_parameters")


def gets_any_value(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether the Function is put on values of unknown kind. Old PyTorch let it return only tensors."""
    assert function.forward
    module = function.forward.module
    if is_old(module) or values_of(module, parameter).certainly(Kind.TENSOR):
        return False
    places = [place for use in apply_references(function.cls) for place in destinations(use)]
    calls = [call for home, node in places if (call := home.call_taking(node))]
    is_mapped = any("map" in (last_name(call.func) or "") or "apply" in (last_name(call.func) or "") for call in calls)
    return is_mapped or any(map(_is_of_unknown_kind, origins(Site(module, parameter), True)))


def _is_of_unknown_kind(value: Site) -> bool:
    """Whether it is an item, a field or a foreign result. What a layer or arithmetic gives passes for a tensor."""
    module, node = value
    if not values_of(module, node).seen_as(Kind.UNKNOWN):
        return False
    match node:
        case ast.Call(func):
            name = qualified_name(module, func)
            return last_name(func) in _LOOKUPS or bool(name and not name.startswith("torch"))
        case ast.Subscript(_, index):
            return not isinstance(index, ast.Slice | ast.Tuple)
        case ast.Name() if isinstance(unpacking := module.statement_of(node), ast.Assign):
            return not isinstance(unpacking.value, ast.Call) or _is_of_unknown_kind(Site(module, unpacking.value))
    return isinstance(node, ast.Name | ast.Attribute | ast.Starred | ast.keyword)


def is_filled_later(function: AutogradFunction, parameter: ast.arg) -> bool:
    """Whether an input's storage may be written outside the graph after `forward`, so that a clone would go stale."""
    assert function.forward
    if any(map(_is_written_behind, aliases_with_helpers(parameter_alias(function.forward.module, parameter)))):
        return True
    given = Site(function.forward.module, parameter)
    history = comes_from(given, _viewed)
    makers = [end.site for end in history.ends if not end.slots]
    uses = [end for maker in makers for end in goes_to(maker).ends if not end.slots]
    holders = [Alias(*use.site) for use in uses] + list(_same_attributes(history))
    # The calls by which the tensor reaches `forward`, and the statements that lead there.
    passes = [step.site for step in history.steps if step.module.call_taking(step.node)]
    writes = [write for holder in dict.fromkeys(holders) for write in _hidden_writes(holder)]
    writes = [write for write in writes if not is_run_by_autograd(Site(write.module, body_of(*write)))]
    return any(_may_run_after(write, passes) for write in writes) or any(map(_is_in_flight, holders))


def _viewed(module: Module, node: ast.AST) -> ast.AST | None:
    step = sharing(module, node) if isinstance(node, ast.Call | ast.Attribute) else None
    return step.operand if step else None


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


def _hidden_writes(holder: Alias) -> Iterator[Site]:
    """The edits that autograd does not see, and the calls into other packages that may be such edits."""
    for edit in mutations(holder):
        is_data = any(last_name(part) == "data" for part in walk(edit.write.node))
        if edit.link > Link.VIEW or is_data or runs_untracked(*edit.write):
            yield edit.site
    for module, node in (alias.site for alias in aliases(holder)):
        call = module.call_taking(node)
        if call and (qualified_name(module, call.func) or "").startswith(("torch.distributed.", "torch.ops.")):
            yield Site(module, call)


def _may_run_after(write: Site, passes: list[Site]) -> bool:
    module, body = write.module, body_of(*write)
    beside = [place for place in passes if body_of(*place) is body]
    if not beside:
        return getattr(body, "name", None) not in _CONSTRUCTORS and body is not module.tree
    return any(
        may_follow(module, place.node, write.node, place.node) and not comes_after_backward(place, write.node)
        for place in beside
    )
