"""Rewrites a place that constructs a Function so that it uses `apply`."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from gradfix.analysis.functions import Instance, gradients_for, outputs
from gradfix.analysis.graph import callees, origins
from gradfix.analysis.names import AutogradFunction
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    default_of,
    has_unpacking,
    is_literal,
    scope_of,
    uses_after,
    visible_bindings,
    walk,
)
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions.legacy.common import Unfit, is_pure, require_editable
from gradfix.codemods.functions.legacy.constructor import constructor_of, lacks_settings
from gradfix.model import Edit
from gradfix.rewrite.code import replace
from gradfix.rewrite.lists import arguments_of, set_arguments
from gradfix.rewrite.statements import remove_statements


@dataclass(frozen=True)
class Passed:
    """The constructor's arguments at one place, with their parameters' names. `lead` puts them before the inputs.

    `inputs` is how many of `forward`'s parameters are inputs, if not all are.
    """

    values: Sequence[ast.expr | str] = ()
    names: Sequence[str] = ()
    lead: bool = False
    inputs: int | None = None


def settings_for_forward(function: AutogradFunction, instance: Instance) -> Passed:
    """The arguments of a construction, for a static `forward` that already takes them after its inputs."""
    forward, constructor, call = function.forward, constructor_of(function), instance.call
    assert forward
    calls = [module.call_of(node) for module, node in instance.called]
    calls += [module.call_of(module.parent(node)) for module, node in instance.applied]
    counts = {len(call.args) if call and not call.keywords and not has_unpacking(call) else -1 for call in calls}
    rest = forward.parameters[counts.pop() :] if len(counts) == 1 and -1 not in counts else ()
    names = [parameter.arg for parameter in rest]
    given: dict[str, ast.expr | str] = {}
    if constructor and constructor.only_stores:
        values = constructor.values_in(call, instance.module, complete=True)
        given = dict(zip([parameter.arg for parameter in constructor.parameters], values, strict=True))
    elif not constructor and len(arguments_of(call)) == len(names) and not _takes_settings_first(function, rest):
        given = {name: value for position, name in enumerate(names) if (value := argument(call, position, name))}
    is_short = not all(default_of(forward.node, parameter) for parameter in rest[len(given) :])
    if not given or is_short or set(given) != set(names[: len(given)]):
        raise Unfit(f"the arguments at {instance.site.where} do not fit the parameters of `forward`")
    names = names[: len(given)]
    return Passed([given[name] for name in names], names, inputs=len(forward.parameters) - len(rest))


def _takes_settings_first(function: AutogradFunction, last: Sequence[ast.arg]) -> bool:
    """As in `forward(ctx, k, matrix)`: the first is given a number, or only the last are treated as tensors."""
    forward = function.forward
    assert forward
    module, first = forward.module, [parameter for parameter in forward.parameters if parameter not in last]

    def is_used_as_tensor(parameter: ast.arg) -> bool:
        parents = [(use, module.parent(use)) for use in uses_after(module, parameter)]
        return any(isinstance(parent, ast.Attribute | ast.Subscript) and parent.value is use for use, parent in parents)

    if any(values_of(module, parameter).certainly(Kind.NUMBER) for parameter in first[:1]):
        return True
    # A lone gradient does not say which input it is for.
    are_placed = function.backward and any(result.slots for result in outputs(function.backward))
    if are_placed and (trained := [given for given in forward.parameters if gradients_for(function, given)]):
        return not any(parameter in first for parameter in trained)
    return any(map(is_used_as_tensor, last)) and not any(map(is_used_as_tensor, first))


def use_apply(function: AutogradFunction, instance: Instance, given: Passed) -> list[Edit]:
    module, call = instance.module, instance.call
    require_editable(instance.site)
    if instance.attributes:
        use = instance.attributes[0]
        raise Unfit(f"`.{use.module.attribute_of(use.node)}` is used on an instance at {use.where}")
    if instance.escapes:
        raise Unfit(f"an instance is used as a value at {instance.escapes[0].where}")
    if not given.values and not all(map(is_pure, arguments_of(call))):
        raise Unfit(f"the arguments at {instance.site.where} would no longer be evaluated")
    if instance.site in instance.applied:
        attribute = module.parent(call)
        if outer := module.call_of(attribute):
            return _call_apply(instance, outer, given)
        return _store_callable(function, instance, attribute, given)
    if outer := module.call_of(call):
        return _call_apply(instance, outer, given)
    if instance.applied and not instance.called and not given.values:
        return replace(module, call, "{}", call.func)
    return _inline(instance, given) or [*_store_callable(function, instance, call, given), *_drop_apply(instance)]


def _call_apply(instance: Instance, outer: ast.Call, given: Passed) -> list[Edit]:
    """`F(a)(x)` becomes `F.apply(x, a)`."""
    module, inputs = instance.module, arguments_of(outer)
    edits = replace(module, outer.func, "{}.apply", instance.call.func)
    if not given.values:
        return edits
    if given.lead:
        return edits + set_arguments(module, outer, [*given.values, *inputs])
    if outer.keywords:
        raise Unfit(f"inputs are passed by keyword at {instance.site.where}")
    if _order_matters(module, [value for value in given.values if isinstance(value, ast.expr)], outer.args):
        raise Unfit(f"the arguments at {instance.site.where} would be evaluated in another order")
    return edits + set_arguments(module, outer, [*inputs, *given.values])


def _order_matters(module: Module, settings: list[ast.expr], inputs: list[ast.expr]) -> bool:
    """Whether the settings could differ if they were evaluated after the inputs."""
    if all(map(is_pure, inputs)):
        return False
    if not all(map(is_pure, settings)):
        return True
    read = {node.attr for setting in settings for node in walk(setting) if isinstance(node, ast.Attribute)}
    calls = [node for given in inputs for node in walk(given) if isinstance(node, ast.Call)] if read else []
    return any(
        isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and node.attr in read
        for call in calls
        for callee in callees(module, call)
        for node in walk(callee.function.node)
    )


def _inline(instance: Instance, given: Passed) -> list[Edit]:
    """`op = F(a)` goes and `op(x)` becomes `F.apply(x, a)`, if `a` is sure to be the same there."""
    module, statement = instance.module, instance.module.parent(instance.call)
    match statement:
        case ast.Assign([ast.Name(name) as target]) if isinstance(scope_of(module, target), FunctionNode):
            pass
        case _:
            return []
    block = module.block_of(statement)
    following = block[block.index(statement) + 1 :]
    mentions = [alias for alias in module.names(name) if module.contains(scope_of(module, target), alias)]
    calls = [call for mention in mentions if (call := module.call_of(mention))]
    if not calls or len(calls) != len(mentions) - 1 or len(visible_bindings(module, name, target)) != 1:
        return []
    for call in calls:
        is_later = any(module.contains(later, call) for later in following) and scope_of(module, call) is scope_of(
            module, target
        )
        is_next = len(calls) == 1 and following and getattr(following[0], "value", None) is call
        if not is_later or not all(_stays_the_same(module, value, bool(is_next)) for value in given.values):
            return []
        require_editable(Site(module, call))
    return remove_statements(module, statement) + [
        edit for call in calls for edit in _call_apply(instance, call, given)
    ]


def _stays_the_same(module: Module, value: ast.expr | str, used_at_once: bool) -> bool:
    if isinstance(value, str) or is_literal(value) or (used_at_once and is_pure(value)):
        return True
    bindings = visible_bindings(module, value.id, value) if isinstance(value, ast.Name) else []
    return len(bindings) == 1 and bindings[0].scope is scope_of(module, value)


def _store_callable(function: AutogradFunction, instance: Instance, node: ast.AST, given: Passed) -> list[Edit]:
    """A stored instance becomes `F.apply`.

    A lambda cannot be pickled with its model, so it captures the arguments only where the callable form is no choice:
    for a static `forward` that takes them already.
    """
    module, cls = instance.module, instance.call.func
    if not given.values:
        return replace(module, node, "{}.apply", cls)
    if isinstance(scope_of(module, node), ast.ClassDef):
        raise Unfit(f"an instance is a class attribute at {instance.site.where}")
    if not lacks_settings(function, instance):
        raise Unfit(f"an instance with settings is stored at {instance.site.where}")
    assert function.forward
    inputs = ["*inputs"] if given.lead else [parameter.arg for parameter in function.forward.parameters[: given.inputs]]
    captured, passed = [], []
    for number, (name, value) in enumerate(zip(given.names, given.values, strict=False), 1):
        is_constant = isinstance(value, str) or is_literal(value)
        captured += [] if is_constant else [f"{name}={{{number}}}"]
        passed.append(f"{{{number}}}" if is_constant else name)
    own_names = [name.lstrip("*") for name in (*inputs, *given.names)]
    if len(set(own_names)) < len(own_names) or any(getattr(node, "id", "") in own_names for node in walk(cls)):
        raise Unfit("the names of its parameters collide")
    arguments = ", ".join(passed + inputs if given.lead else inputs + passed)
    return replace(module, node, f"lambda {', '.join(inputs + captured)}: {{0}}.apply({arguments})", cls, *given.values)


def _drop_apply(instance: Instance) -> list[Edit]:
    """`op.apply(x)` becomes `op(x)`, now that `op` is a plain callable."""
    edits = []
    for use in instance.applied:
        require_editable(use)
        if origins(use) != (instance.site,):
            raise Unfit(f"`.apply` at {use.where} may belong to something else")
        edits += replace(use.module, use.module.parent(use.node), "{}", use.node)
    return edits
