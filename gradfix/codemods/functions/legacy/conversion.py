"""Chooses the form for a family of classes."""

import ast
from dataclasses import dataclass

from gradfix.analysis.functions import class_uses, instance_at, onward_uses, outside_attributes, with_subclasses
from gradfix.analysis.graph import only_runs_as_plain_code
from gradfix.analysis.names import (
    AutogradFunction,
    Method,
    autograd_function,
    find_member,
    is_store,
    own_member,
    subclasses,
)
from gradfix.analysis.syntax import Site, has_decorator, last_name, per_round
from gradfix.codemods.functions.legacy.callable import CallableForm
from gradfix.codemods.functions.legacy.common import Unfit, family_of, lacks_context
from gradfix.codemods.functions.legacy.constructor import constructor_of, lacks_settings
from gradfix.codemods.functions.legacy.direct import DirectForm
from gradfix.codemods.functions.legacy.reach import is_exported
from gradfix.codemods.functions.legacy.state import lasting_attributes
from gradfix.codemods.functions.legacy.type_tests import TYPE_TESTS, function_tests
from gradfix.codemods.functions.legacy.unclear_uses import unclear_uses, unreadable_mentions
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.lists import arguments_of
from gradfix.rewrite.statements import add_method

_NEW_IS_APPLY = "def __new__(cls):\n    return cls.apply"
_CALL_APPLY = "def __call__(self, *inputs):\n    return self.apply(*inputs)"


@dataclass(frozen=True)
class Conversion:
    """`remedy` ends the finding's sentence."""

    fix: Fix
    remedy: str


def fault_of(function: AutogradFunction) -> str | None:
    """What is wrong with the class itself, as the start of a sentence after its name."""
    forward, cls = function.forward, function.cls
    if function.adapter or _runs_itself(function):
        return None
    methods = [method for method in (forward, function.backward) if method and function.owns(method)]
    constructor = constructor_of(function) if own_member(cls, "__init__") else None
    if forward and not forward.is_static and is_legacy(function) and (methods or constructor):
        return "is a legacy Function, which today's PyTorch refuses to call"
    for method in methods:
        name = method.node.name
        if lacks_context(function, method) and (method.parameters or not method.node.args.vararg):
            return f"has no `ctx` parameter in `{name}`"
        if method.instance and not has_decorator(method.node, "classmethod") and not _is_only_a_base(function, method):
            return f"has a `{method.instance.arg}` before `ctx` in `{name}`, which PyTorch does not pass"
        if not method.is_static and not _is_also_run_by_hand(function):
            return f"lacks `@staticmethod` on `{name}`"
    if constructor and forward and constructor.is_needed:
        return "sets state in `__init__`, which `apply` never runs"
    if constructor and forward and constructor.is_idle and not find_member(cls, "__init__", skip_own=True):
        return "has an `__init__` that nothing needs"
    return _member_through_context(function) if methods else None


def _is_also_run_by_hand(function: AutogradFunction) -> bool:
    """Without the decorator, `F().forward(x)` passes the instance as the context, and `apply` works too."""
    instances = [instance for heir in with_subclasses(function) for instance in class_uses(heir.cls).instances]
    methods = [method.node.name for method in (function.forward, function.backward) if method and not method.is_static]
    return any(instance.uses_of(name) or instance.later_uses_of(name) for instance in instances for name in methods)


def _is_only_a_base(function: AutogradFunction, method: Method) -> bool:
    """Whether every subclass overrides the static method, so that only they call it, with arguments of their choice."""
    heirs, uses = subclasses(function.cls), class_uses(function.cls)
    is_overridden = bool(heirs) and all(find_member(heir, method.node.name) != method.site for heir in heirs)
    return has_decorator(method.node, "staticmethod") and is_overridden and not (uses.applied or uses.instances)


def _member_through_context(function: AutogradFunction) -> str | None:
    methods = [method for method in (function.forward, function.backward, function.setup_context) if method]
    accesses = [access for method in methods for access in method.context_attributes()]
    stored = {access.attr for access in accesses if isinstance(access.ctx, ast.Store)}
    members = [
        access.attr for access in accesses if access.attr not in stored and find_member(function.cls, access.attr)
    ]
    # A `ctx` also has `forward` and `backward` slots of its own, and may be filled by a helper.
    is_unset = members and not any(
        isinstance(node.ctx, ast.Store)
        for node in function.module.attributes(members[0])
        if function.module.contains(function.node, node)
    )
    is_unset = is_unset and not any(map(is_store, outside_attributes(function.cls, members[0])))
    return f"reads its member `{members[0]}` through the context, which has none" if is_unset else None


def is_legacy(function: AutogradFunction) -> bool:
    """Whether the class was written to be called as an instance, and not only lacks a decorator."""
    forward, uses = function.forward, class_uses(function.cls)
    if not forward or forward.is_static or not forward.context or forward.instance:
        return False
    is_called = any(instance.called for instance in uses.instances)
    return is_called or (not uses.applied and (forward.context.arg == "self" or bool(constructor_of(function))))


def _runs_itself(function: AutogradFunction) -> bool:
    """Whether the class works today: it has a `__call__` of its own, or is only used through `.forward`."""
    forward = function.forward
    if call := find_member(function.cls, "__call__"):
        return not any(isinstance(node, ast.Attribute) and node.attr == "__call__" for node in ast.walk(call.node))
    if not forward or (forward.is_static and not constructor_of(function)):
        return False
    return only_runs_as_plain_code(function) or _only_forward_is_called(function)


def _only_forward_is_called(function: AutogradFunction) -> bool:
    """The same, for instances that are first passed on or kept in a container."""
    uses = class_uses(function.cls)
    if uses.applied or uses.escapes or any(instance.called or instance.applied for instance in uses.instances):
        return False
    later = [use for instance in uses.instances for escape in instance.escapes for use in onward_uses(escape)]
    names = {use.module.attribute_of(use.node) for use in later}
    return "forward" in names and not names & {None, "apply", "__call__"}


def conversion_of(cls: Site) -> Conversion:
    return _convert(family_of(cls)[0])


@per_round()
def _convert(first: Site) -> Conversion:
    family = family_of(first)
    functions = [function for cls in family if (function := autograd_function(cls))]
    try:
        edits = _direct(functions)
    except Unfit as reason:
        return _keep_callable(family, functions, str(reason))
    is_called = any(class_uses(function.cls).instances and is_legacy(function) for function in functions)
    return Conversion(Fix.safe(edits), "make it static and call `apply`" if is_called else "make it a static Function")


def _direct(functions: list[AutogradFunction]) -> list[Edit]:
    edits = []
    for function in functions:
        form, uses = DirectForm(function), class_uses(function.cls)
        if _runs_itself(function):
            raise Unfit(f"`{function.name}` is used through `.forward` or a `__call__` of its own")
        edits += form.class_edits() if fault_of(function) else []
        # The instances of a class that is static already are seen to one by one, in the next round.
        if is_legacy(function) or form.moved:
            _require_every_use_in_sight(function)
            edits += [edit for instance in uses.instances for edit in form.site_edits(instance)]
    return edits


def _require_every_use_in_sight(function: AutogradFunction) -> None:
    uses = class_uses(function.cls)
    if function.cls.project.settings.keep_callable:
        raise Unfit("of `--keep-callable`")
    if uses.escapes:
        raise Unfit(f"the class is used as a value at {uses.escapes[0].where}")
    if function.node.decorator_list:
        raise Unfit("the class is handed to a decorator")
    if unclear := unclear_uses(function.cls):
        raise Unfit(f"{unclear[0].where} may or may not mean it")
    if unreadable := unreadable_mentions(function.cls):
        raise Unfit(f"{unreadable[0]} may use it and cannot be read")
    if is_exported(function.cls, bool(uses.instances)):
        raise Unfit("an installable package exports it")


def _keep_callable(family: list[Site], functions: list[AutogradFunction], reason: str) -> Conversion:
    """A class that may be run through `apply` has to stay a Function, if it can."""
    all_uses = [class_uses(function.cls) for function in functions]
    if layer := next((use for uses in all_uses for instance in uses.instances for use in instance.as_layer), None):
        return Conversion(MANUAL, f"convert it and wrap its `apply` in an `nn.Module`, which {layer.where} needs")
    is_handed_on = any(use.escapes for use in all_uses) or any(function.node.decorator_list for function in functions)
    may_be_applied = is_handed_on or any(use.applied for use in all_uses) or not any(map(is_legacy, functions))
    forms = [_static_with_call, _plain_class] if may_be_applied else [_plain_class, _static_with_call]
    obstacles = []
    for form in forms:
        try:
            return Conversion(Fix.safe(form(family, functions)), f"keep it callable, because {reason}")
        except Unfit as obstacle:
            obstacles += [str(obstacle)] if form is _plain_class else []
    reasons = " and ".join(dict.fromkeys([reason.removeprefix("of "), *obstacles]))
    return Conversion(MANUAL, f"convert it by hand to static methods and `apply`, because {reasons}")


def _plain_class(family: list[Site], functions: list[AutogradFunction]) -> list[Edit]:
    if any(find_member(function.cls, "__call__") for function in functions):
        raise Unfit("it has a `__call__` of its own")
    try:
        return CallableForm(family, functions, uniform=True).edits()
    except Unfit:
        return CallableForm(family, functions, uniform=False).edits()


def _static_with_call(family: list[Site], functions: list[AutogradFunction]) -> list[Edit]:
    """A class with no state of its own can be static and still take calls."""
    edits = []
    for function in functions:
        form, instances = DirectForm(function), class_uses(function.cls).instances
        has_state = form.moved or (is_legacy(function) and lasting_attributes(function.cls))
        is_used_directly = any(instance.attributes or instance.later_uses_of("forward") for instance in instances)
        if has_state or is_used_directly or find_member(function.cls, "__call__"):
            raise Unfit("it has state")
        if (
            constructor_of(function)
            and (not form.keeps_constructor or any(lacks_settings(function, instance) for instance in instances))
            and any(instance.call.args or instance.call.keywords for instance in instances)
        ):
            raise Unfit("its constructor takes arguments")
        inherits_forward = any(
            other.cls != function.cls and find_member(function.cls, "forward") == own_member(other.cls, "forward")
            for other in functions
        )
        # The new method goes first, since a decorator may be inserted at the same place.
        edits += [] if inherits_forward else accept_calls(function)
        edits += form.class_edits() if fault_of(function) else []
    return edits


def accept_calls(function: AutogradFunction) -> list[Edit]:
    """Let `F()(x)` work for a static class. PyTorch warns of an instance, so none is made unless code needs one."""
    return add_method(function.module, function.node, _CALL_APPLY if _needs_instances(function) else _NEW_IS_APPLY)


def _needs_instances(function: AutogradFunction) -> bool:
    family = family_of(function.cls)
    # A decorator may keep the class for code that is out of sight.
    if function.node.decorator_list or function_tests(family) or any(find_member(cls, "__init__") for cls in family):
        return True
    for uses in map(class_uses, family):
        places = [place for escape in uses.escapes for place in (escape, *onward_uses(escape))]
        if any(last_name(getattr(module.parent(node), "func", node)) in TYPE_TESTS for module, node in places):
            return True
        instances = [*uses.instances, *(instance_at(m, call) for m, node in places if (call := m.call_of(node)))]
        for instance in instances:
            later = [use for escape in instance.escapes for use in onward_uses(escape)]
            if instance.applied or instance.attributes or arguments_of(instance.call):
                return True
            if any(module.attribute_of(node) for module, node in later):
                return True
    return False
