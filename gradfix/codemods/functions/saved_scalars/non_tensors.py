"""Whether something other than a tensor arrives at a place, allowing for the type tests on the way."""

import ast

from gradfix.analysis.functions import (
    NON_TENSORS,
    describes_a_tensor,
    gradients_for,
    is_setting_of_a_layer,
    with_subclasses,
)
from gradfix.analysis.gradients import computed_from
from gradfix.analysis.graph import (
    applications,
    arguments_for,
    attribute_definitions,
    callees,
    classes_of,
    origins,
    results_of,
)
from gradfix.analysis.names import function_around, is_torch_call
from gradfix.analysis.syntax import (
    Module,
    Site,
    argument,
    assigned_value,
    falls_through,
    integer,
    is_name,
    last_name,
    per_round,
    reaching,
    uses_of,
)
from gradfix.analysis.torch_ops import TUPLE_GIVEN_A_DIMENSION, operations_with
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions.saved_scalars.indirect_arguments import indirect_arguments

_GIVE_ONE_TENSOR = operations_with("new") - TUPLE_GIVEN_A_DIMENSION


@per_round(on_cycle=False)
def may_be_non_tensor(site: Site) -> bool:
    """Whether the value is seen to be neither a tensor nor `None`. For `*items`, whether one of them is."""
    module, node = site
    if isinstance(node, ast.Starred):
        items = Site(module, node.value)
        return values_of(*items).seen_as(Kind.SHAPE) or any(map(may_be_non_tensor, _items(items)))
    if packed := _packed_sources(site):
        return any(map(may_be_non_tensor, packed))
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        bindings = _bindings_past_type_tests(module, node)
        if not any(isinstance(binding, ast.alias) for binding in bindings) and reaching(module, node):
            return any(map(may_be_non_tensor, _without_other_mode([Site(module, binding) for binding in bindings])))
    if isinstance(node, ast.arg) and any(map(may_be_non_tensor, indirect_arguments(site))):
        return True
    if sources := _sources(site):
        if _is_declared_tensor(site):
            sources = [source for source in sources if not _is_tensor_on_its_path(source)]
        return any(map(may_be_non_tensor, sources)) or _is_declared_non_tensor(site, sources)
    if _is_tensor_function(module, node):
        return False
    values = values_of(module, node)
    if values.seen_as(Kind.TENSOR, Kind.UNKNOWN):
        values = values.without(Kind.SEQUENCE, Kind.MAPPING)
    is_seen = values.seen_as(*NON_TENSORS) and not _updates_a_tensor(module, node)
    return is_seen or _is_made_of_non_tensors(module, node)


def misdeclared_input(saved: Site) -> ast.arg | None:
    """The input behind a saved value, if it gets a gradient and only its annotation shows it to be no tensor."""
    function = function_around(*saved)
    if not function or not function.forward or not function.backward:
        return None
    behind = [source for step in computed_from(saved) for source in (step, *_packed_sources(step))]
    for parameter in function.forward.parameters:
        site = Site(function.forward.module, parameter)
        if site not in behind or not parameter.annotation or not values_of(*site).seen_as(*NON_TENSORS):
            continue
        gradients = gradients_for(function, parameter) if not any(map(may_be_non_tensor, _sources(site))) else []
        if any(not values_of(function.backward.module, gradient).certainly(Kind.NONE) for gradient in gradients):
            return parameter
    return None


def _is_declared_tensor(site: Site) -> bool:
    """Then an argument that is a tensor on some path is taken to come by that path."""
    return bool(getattr(site.node, "annotation", None)) and values_of(*site).certainly(Kind.TENSOR, Kind.NONE)


def _is_tensor_on_its_path(argument: Site) -> bool:
    """Arithmetic needs only one tensor, but a number that is passed as it is comes whatever is declared."""
    values = values_of(*argument)
    return values.seen_as(Kind.TENSOR) and (isinstance(argument.node, ast.BinOp) or not values.seen_as(Kind.NUMBER))


def _without_other_mode(choices: list[Site]) -> list[Site]:
    """What is a tuple in one mode and a tensor in another is told apart by tests that are not followed."""
    others = [choice for choice in choices if len(choices) > 1 and not values_of(*choice).certainly(Kind.SEQUENCE)]
    return others or choices


def _updates_a_tensor(module: Module, node: ast.AST) -> bool:
    if not isinstance(node, ast.Name) or not isinstance(module.parent(node), ast.AugAssign):
        return False
    return not any(may_be_non_tensor(Site(module, before)) for before in _bindings_past_type_tests(module, node))


def _is_tensor_function(module: Module, node: ast.AST) -> bool:
    """A call such as `torch.clamp(...)`, which spares following its operands."""
    return isinstance(node, ast.Call) and last_name(node.func) in _GIVE_ONE_TENSOR and is_torch_call(module, node)


def _is_made_of_non_tensors(module: Module, node: ast.AST) -> bool:
    match node:
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            is_open = values_of(module, node).seen_as(Kind.UNKNOWN)
            return is_open and may_be_non_tensor(Site(module, left)) and may_be_non_tensor(Site(module, right))
        case ast.UnaryOp(_, operand):
            return may_be_non_tensor(Site(module, operand))
    return describes_a_tensor(node) or is_setting_of_a_layer(module, node)


def _sources(site: Site) -> list[Site]:
    module, node = site
    match node:
        case ast.IfExp(_, body, orelse):
            return [Site(module, body), Site(module, orelse)]
        case ast.arg():
            return [place for place in arguments_for(site) if not isinstance(place.node, ast.Starred | ast.keyword)]
        case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()) if value := assigned_value(module, node):
            return [Site(module, value)]
        case ast.Attribute(owner, name):
            return [place for cls in classes_of(Site(module, owner)) for place in attribute_definitions(cls, name)]
        case ast.Call():
            called = callees(module, node)
            is_declared = any(getattr(invocation.function.node, "returns", None) for invocation in called)
            if not (is_declared and values_of(module, node).certainly(*NON_TENSORS)):
                return _without_other_mode([value for invocation in called for value in results_of(invocation)])
    return []


def _is_declared_non_tensor(site: Site, sources: list[Site]) -> bool:
    """An annotation or a property counts, unless what is passed belies it."""
    is_belied = any(values_of(*source).seen_as(Kind.TENSOR) for source in sources)
    is_declared = isinstance(site.node, ast.arg) and site.node.annotation is not None
    is_attribute = isinstance(site.node, ast.Attribute) and isinstance(site.node.ctx, ast.Load)
    return (is_declared or is_attribute) and not is_belied and values_of(*site).seen_as(*NON_TENSORS)


def _packed_sources(site: Site) -> list[Site]:
    """What `inputs[1]`, or `b` in `a, b = inputs`, stands for, if `inputs` holds a Function's arguments."""
    module, node = site
    parent = module.parent(node)
    if isinstance(node, ast.Subscript) and (index := integer(node.slice)) is not None:
        return _packed_arguments(Site(module, node.value), index)
    if isinstance(parent, ast.Tuple | ast.List) and isinstance(parent.ctx, ast.Store):
        position = next(number for number, part in enumerate(parent.elts) if part is node)
        position -= len(parent.elts) * any(isinstance(part, ast.Starred) for part in parent.elts[:position])
        whole = assigned_value(module, parent)
        return _packed_arguments(Site(module, whole), position) if whole else []
    return []


def _items(sequence: Site) -> list[Site]:
    module, node = sequence
    assert isinstance(node, ast.expr)
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
        bounds = slice(integer(node.slice.lower), integer(node.slice.upper), integer(node.slice.step))
        return [site for group in _argument_lists(Site(module, node.value)) for site in group[bounds]]
    displays = [(where, made) for where, made in origins(sequence) if isinstance(made, ast.Tuple | ast.List)]
    listed = [Site(where, item) for where, display in displays for item in display.elts]
    return [*_packed_arguments(sequence, None), *listed, *_appended(module, node)]


def _appended(module: Module, sequence: ast.expr) -> list[Site]:
    bindings = reaching(module, sequence) if isinstance(sequence, ast.Name) else []
    calls = [module.method_call(use, "append") for binding in bindings for use in uses_of(module, binding)]
    return [Site(module, value) for call in calls if call for value in call.args]


def _packed_arguments(sequence: Site, index: int | None) -> list[Site]:
    groups = _argument_lists(sequence)
    if index is None:
        return [site for group in groups for site in group]
    return [group[index] for group in groups if -len(group) <= index < len(group)]


def _argument_lists(sequence: Site) -> list[list[Site]]:
    """The possible contents of the `inputs` of `setup_context`, or of the `*args` of `forward`."""
    lists = []
    for module, node in origins(sequence):
        function = function_around(module, node) if isinstance(node, ast.arg) else None
        for relative in with_subclasses(function) if function else ():
            forward, setup = relative.forward, relative.setup_context
            if forward and setup and setup.parameters[:1] == (node,):
                lists.append([Site(forward.module, parameter) for parameter in forward.parameters])
            elif forward and node is forward.node.args.vararg:
                calls = [(where, call.args[len(forward.parameters) :]) for where, call, *_ in applications(relative)]
                lists += [[Site(where, value) for value in values] for where, values in calls]
    return lists


def _bindings_past_type_tests(module: Module, use: ast.Name) -> list[ast.AST]:
    """The bindings that can bring a non-tensor here: after `if not is_tensor(x): x = f(x)`, only the new one."""
    bindings = [binding.node for binding in reaching(module, use)]
    for test in module.calls("isinstance", "is_tensor"):
        if not is_name(argument(test, 0), use.id) or module.function_of(test) is not module.function_of(use):
            continue
        for_tensors, for_others = _branches(module, test)
        if any(module.contains(part, use) for part in for_tensors):
            return [binding for binding in bindings if any(module.contains(part, binding) for part in for_tensors)]
        statements = [part for part in for_others if isinstance(part, ast.stmt)]
        rebound = [binding for binding in bindings if any(module.contains(part, binding) for part in statements)]
        is_after = test.lineno < use.lineno and not any(module.contains(statement, use) for statement in statements)
        if is_after and (rebound or not falls_through(statements)):
            bindings = [binding for binding in bindings if module.span(binding).start > module.span(test).start]
    return bindings


def _branches(module: Module, test: ast.Call) -> tuple[list[ast.AST], list[ast.AST]]:
    """The code that runs if the tested value is a tensor, and if it is not."""
    types = ast.unparse(test.args[-1])
    means_tensor = last_name(test.func) == "is_tensor" or any(word in types for word in ("Tensor", "Variable"))
    node: ast.AST = test
    while isinstance(choice := module.parent(node), ast.UnaryOp | ast.BoolOp):
        means_tensor, node = means_tensor != isinstance(choice, ast.UnaryOp), choice
    first: list[ast.AST]
    second: list[ast.AST]
    if isinstance(choice, ast.If):
        first, second = [*choice.body], [*choice.orelse]
    elif isinstance(choice, ast.IfExp) and choice.test is node:
        first, second = [choice.body], [choice.orelse]
    else:
        return [], []
    return (first, second) if means_tensor else (second, first)
