"""Places that construct a Function which is static already."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import Instance
from gradfix.analysis.names import (
    FUNCTION_BASES,
    AutogradFunction,
    autograd_function,
    external_bases,
    find_member,
    meanings,
)
from gradfix.analysis.syntax import Site, may_edit
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions.legacy.common import CODE, NAME, Unfit, family_of
from gradfix.codemods.functions.legacy.constructor import constructor_of, lacks_settings
from gradfix.codemods.functions.legacy.contexts import unbound_contexts
from gradfix.codemods.functions.legacy.conversion import accept_calls, fault_of
from gradfix.codemods.functions.legacy.direct import DirectForm, unset_attributes
from gradfix.codemods.rule import Diagnostic
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.lists import arguments_of


def construction_faults(function: AutogradFunction, instance: Instance) -> Iterator[Diagnostic]:
    """An instance of a class whose own finding does not cover this place."""
    faulty = [other for cls in family_of(function.cls) if (other := autograd_function(cls)) and _is_faulty(other)]
    if any(function.cls.project.is_writable(relative.module.path) for relative in faulty):
        return
    name = function.name
    if faulty:
        message = f"`{name}` must be converted before it can be used; run gradfix on {function.cls.where} as well."
        yield from [Diagnostic(instance.call, message)] if instance.called or instance.escapes else []
    elif instance.as_layer:
        yield Diagnostic(instance.call, f"`nn.Sequential` takes only Modules; wrap `{name}.apply` in an `nn.Module`.")
    elif not function.forward and instance.called and _is_all_in_sight(function):
        message = f"Calling an instance of `{name}` raises; give it a static `def forward(ctx, ...)` and use `apply`."
        yield Diagnostic(instance.call, message)
    elif is_ready(function) and _is_given_its_inputs(function, instance):
        edits = replace(instance.module, instance.call.func, "{}.apply", instance.call.func)
        yield Diagnostic(
            instance.call, f"This constructs `{name}` and runs nothing; use `{name}.apply`.", Fix.safe(edits)
        )
    elif is_ready(function) and not (instance.attributes and not instance.called and not instance.escapes):
        try:
            if len(meanings(instance.module, instance.call.func)) > 1:
                raise Unfit("the name may mean something else")
            fix = Fix.safe(DirectForm(function).site_edits(instance))
        except Unfit as reason:
            if (arguments_of(instance.call) and unset_attributes(function)) or lacks_settings(function, instance):
                yield Diagnostic(instance.call, f"`{name}` is static, so pass its settings to `apply`: {reason}.")
                return
            if not instance.called and not any(_may_be_called(escape) for escape in instance.escapes):
                return
            fix = Fix.safe(accept_calls(function)) if may_edit(function.cls, CODE, NAME) else MANUAL
        effect = "calling an instance raises" if instance.called else "constructing it is deprecated"
        yield Diagnostic(instance.call, f"`{name}` is a static Function, and {effect}; use `{name}.apply`.", fix)


def is_ready(function: AutogradFunction) -> bool:
    """Whether the class is sound as a static Function, and cannot be called."""
    forward = function.forward
    takes_calls = find_member(function.cls, "__call__") or find_member(function.cls, "__new__")
    return bool(forward and forward.is_static and not function.adapter and not takes_calls)


def _is_faulty(function: AutogradFunction) -> bool:
    return bool(fault_of(function)) or any(unbound_contexts(function))


def _is_all_in_sight(function: AutogradFunction) -> bool:
    """Whether no base from another library and no `__call__` of its own can make the class callable."""
    return not find_member(function.cls, "__call__") and set(external_bases(function.cls)) <= FUNCTION_BASES


def _is_given_its_inputs(function: AutogradFunction, instance: Instance) -> bool:
    """`F(x)`, written for `F.apply(x)`."""
    if instance.called or instance.applied or constructor_of(function) or not instance.call.args:
        return False
    return not unset_attributes(function) and values_of(instance.module, instance.call.args[0]).seen_as(Kind.TENSOR)


def _may_be_called(escape: Site) -> bool:
    parent = escape.module.parent(escape.node)
    return not (isinstance(parent, ast.Call) and getattr(parent.func, "id", "") in ("isinstance", "print", "type"))
