"""Follows values through variables, attributes, arguments and returns: back to their origins and on to their uses."""

import ast
from typing import NamedTuple

from gradfix.analysis.names import (
    AutogradFunction,
    autograd_function,
    class_of_method,
    class_of_self,
    files_that_may_use,
    find_member,
    is_class,
    is_much,
    is_nn_module,
    is_store,
    is_super_call,
    meanings,
    qualified_name,
    references,
    relatives,
    self_attributes,
    subclasses,
)
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    argument,
    assigned_value,
    assignment_targets,
    default_of,
    has_decorator,
    has_unpacking,
    last_name,
    per_round,
    positional_parameters,
    reaching,
    returns_of,
    scope_of,
)

# Methods and wrappers of an `nn.Module` whose result is called like the module itself.
_SAME_MODULE = frozenset({"cuda", "cpu", "to", "eval", "train", "float", "double", "half"})
_MODULE_WRAPPERS = frozenset({"torch.nn.DataParallel", "torch.nn.parallel.DistributedDataParallel"})
# A limit on following values from call to call, which in a large library would lead everywhere.
_MOST_PLACES = 100


class Invocation(NamedTuple):
    """A call of a project's function. `implicit` leading parameters, such as `self`, are not written in the call.

    `applies` is set when autograd runs the function as that Function's `forward`.
    """

    module: Module
    call: ast.Call
    function: Site
    implicit: int
    applies: AutogradFunction | None = None

    def argument_for(self, parameter: ast.arg) -> ast.expr | None:
        assert isinstance(self.function.node, FunctionNode | ast.Lambda)
        positional = positional_parameters(self.function.node)[self.implicit :]
        return argument(self.call, positional.index(parameter) if parameter in positional else None, parameter.arg)

    def parameter_for(self, value: ast.expr) -> ast.arg | None:
        assert isinstance(self.function.node, FunctionNode | ast.Lambda)
        parameters = [*positional_parameters(self.function.node)[self.implicit :], *self.function.node.args.kwonlyargs]
        return next((each for each in parameters if self.argument_for(each) is value), None)


@per_round(on_cycle=())
def origins(site: Site, through_calls: bool = False) -> tuple[Site, ...]:
    """The expressions, `def`s and `class`es whose value `site` may have.

    Where the trail is lost, the result holds the parameter, name or attribute at which it ends.
    `through_calls` also follows parameters to their arguments and calls to what they return.
    """
    seen, found = [site], []
    for each in seen:
        earlier = _sources(each) or (_sources_through_calls(each) if through_calls else [])
        seen += [source for source in dict.fromkeys(earlier) if source not in seen]
        found += [] if earlier else [each]
    return tuple(found)


def _sources(site: Site) -> list[Site]:
    module, node = site
    if isinstance(node, ast.IfExp):
        return [Site(module, node.body), Site(module, node.orelse)]
    if isinstance(node, ast.BoolOp):
        return [Site(module, each) for each in node.values]
    if not isinstance(node, ast.Name | ast.Attribute):
        return []
    if isinstance(node.ctx, ast.Store):
        value = assigned_value(module, node)
        return [Site(module, value)] if value else []
    if isinstance(node, ast.Name):
        bindings = reaching(module, node)
        if bindings and not any(isinstance(each.node, ast.alias) for each in bindings):
            return [Site(module, each.node) for each in bindings]
    if symbols := meanings(module, node):
        return [each for each in symbols if isinstance(each, Site)]
    if isinstance(node, ast.Attribute):
        return [
            store for cls in classes_of(Site(module, node.value)) for store in attribute_definitions(cls, node.attr)
        ]
    return []


def _sources_through_calls(site: Site) -> list[Site]:
    module, node = site
    if isinstance(node, ast.arg):
        return list(arguments_for(site))
    if isinstance(node, ast.Call):
        returned = [value for each in callees(module, node) for value in returned_values(each.function)]
        called = origins(Site(module, node.func))
        return returned + [Site(where, each.body) for where, each in called if isinstance(each, ast.Lambda)]
    return []


def returned_values(function: Site) -> list[Site]:
    assert isinstance(function.node, FunctionNode)
    return [Site(function.module, each.value) for each in returns_of(function.module, function.node) if each.value]


@per_round(on_cycle=())
def attribute_definitions(cls: Site, name: str) -> tuple[Site, ...]:
    """What may give an instance's attribute its value: each stored `self.name`, and class members."""
    members = [member for each in (cls, *subclasses(cls)) if (member := find_member(each, name))]
    return (*filter(is_store, self_attributes(cls, name)), *dict.fromkeys(members))


@per_round(on_cycle=())
def classes_of(site: Site) -> tuple[Site, ...]:
    """The project's classes that the value is seen to be an instance of. It may also be something else."""
    if cls := class_of_self(*site):
        return (cls,)
    found: list[Site] = []
    for module, node in origins(site):
        if not isinstance(node, ast.Call):
            continue
        if wrapped := wrapped_module(module, node):
            found += classes_of(Site(module, wrapped))
        for callee in origins(Site(module, node.func)):
            if is_class(callee):
                found.append(callee)
            elif isinstance(callee.node, FunctionNode):
                found += [cls for value in returned_values(callee) for cls in classes_of(value)]
    return tuple(dict.fromkeys(found))


def wrapped_module(module: Module, call: ast.Call) -> ast.expr | None:
    """`model`, for `model.cuda()` or `DataParallel(model)`."""
    if isinstance(call.func, ast.Attribute) and call.func.attr in _SAME_MODULE:
        return call.func.value
    is_wrapper = (last_name(call.func) or "").endswith("Parallel") and qualified_name(
        module, call.func
    ) in _MODULE_WRAPPERS
    return argument(call, 0, "module") if is_wrapper else None


@per_round(on_cycle=())
def callees(module: Module, call: ast.Call) -> tuple[Invocation, ...]:
    """The project's functions that a call may run. Calling a class runs `__init__`; calling a Module, `forward`."""
    func = call.func
    applied = [each for function in _applied_functions(module, func) if (each := _application(module, call, function))]
    found: list[tuple[Site | None, bool]] = []
    if isinstance(func, ast.Attribute) and is_super_call(func.value):
        owner = module.enclosing(call, ast.ClassDef)
        found.append((find_member(Site(module, owner), func.attr, skip_own=True) if owner else None, True))
    elif isinstance(func, ast.Attribute) and (
        owners := [each for each in meanings(module, func.value) if is_class(each)]
    ):
        found += [(find_member(each, func.attr), False) for each in owners if isinstance(each, Site)]
    for origin in origins(Site(module, func)):
        if is_class(origin):
            found.append((find_member(origin, "__init__"), True))
        elif not any(origin == known for known, _ in found):
            found.append((origin, True))
    for cls in classes_of(Site(module, func)):
        if not any(each.applies and each.applies.cls == cls for each in applied):
            found.append(
                (find_member(cls, "__call__") or (find_member(cls, "forward") if is_nn_module(cls) else None), True)
            )
    return tuple(applied) + tuple(
        Invocation(module, call, function, _implicit_parameters(function, on_instance))
        for function, on_instance in dict.fromkeys(found)
        if function and isinstance(function.node, FunctionNode)
    )


def _applied_functions(module: Module, func: ast.expr) -> list[AutogradFunction]:
    """The Functions that calling `func` runs: it is `F.apply`, an alias of that, or an instance."""
    instances = [function for cls in classes_of(Site(module, func)) if (function := autograd_function(cls))]
    found = [each for each in instances if each.adapter or not find_member(each.cls, "__call__")]
    for where, node in origins(Site(module, func)):
        if isinstance(node, ast.Attribute) and node.attr == "apply":
            owner = Site(where, node.value)
            found += filter(None, map(autograd_function, (*origins(owner), *classes_of(owner))))
    return list(dict.fromkeys(found))


def _application(module: Module, call: ast.Call, function: AutogradFunction) -> Invocation | None:
    forward = function.forward
    if not forward:
        return None
    implicit = len(positional_parameters(forward.node)) - len(forward.parameters)
    return Invocation(module, call, forward.site, implicit, function)


def _implicit_parameters(function: Site, on_instance: bool) -> int:
    assert isinstance(function.node, FunctionNode)
    if not class_of_method(*function) or has_decorator(function.node, "staticmethod"):
        return 0
    return int(on_instance or has_decorator(function.node, "classmethod"))


@per_round(on_cycle=())
def destinations(site: Site, through_returns: bool = False) -> tuple[Site, ...]:
    """The places that use a value for something other than storing it in a variable or on `self`."""
    queue, seen, found = [site], {site}, []
    for each in queue:
        later = _next_places(each, through_returns and len(queue) < _MOST_PLACES)
        queue += [place for place in dict.fromkeys(later or ()) if place not in seen]
        seen.update(later or ())
        found += [each] if later is None else []
    return tuple(found)


def _next_places(site: Site, through_returns: bool) -> list[Site] | None:
    module, node = site
    parent = module.parent(node)
    if isinstance(parent, ast.IfExp) and parent.test is not node:
        return [Site(module, parent)]
    if through_returns and isinstance(parent, ast.Return):
        function = Site(module, scope_of(module, parent))
        calls = () if is_widely_used(function) else invocations(function)
        return [Site(each.module, each.call) for each in calls] or None
    if through_returns and isinstance(parent, ast.Lambda):
        return [Site(where, call) for where, call in _calls_of_value(Site(module, parent))] or None
    reads = [reads_of(Site(module, target)) for target in assignment_targets(module, node)]
    return [read for each in reads for read in each or ()] if reads and None not in reads else None


def _calls_of_value(value: Site) -> list[tuple[Module, ast.Call]]:
    return [(module, call) for module, node in destinations(value) if (call := module.call_of(node))]


def reads_of(target: Site) -> list[Site] | None:
    """The places that may read what is stored in a variable or on `self`; None for other targets."""
    module, node = target
    if isinstance(node, ast.Name):
        cls = class_of_method(module, node)
        return [*references(target), *(attribute_reads(cls, node.id) if cls else ())]
    if isinstance(node, ast.Attribute) and (cls := class_of_self(module, node.value)):
        return attribute_reads(cls, node.attr)
    return None


@per_round(on_cycle=[])
def attribute_reads(cls: Site, name: str) -> list[Site]:
    """Each `x.name` that is read where `x` is seen to be an instance of the class."""
    family = set(relatives(cls))
    found = [each for each in self_attributes(cls, name) if not is_store(each)]
    for module in dict.fromkeys(use.module for each in family for use in _constructions(each)):
        for node in module.attributes(name):
            outside = isinstance(node.ctx, ast.Load) and Site(module, node) not in found
            if outside and family.intersection(classes_of(Site(module, node.value))):
                found.append(Site(module, node))
    return found


@per_round(on_cycle=[])
def _constructions(cls: Site) -> list[Site]:
    return [Site(use.module, call) for use in references(cls) if (call := use.module.call_of(use.node))]


@per_round(on_cycle=())
def instance_uses(cls: Site) -> tuple[Site, ...]:
    """The places that are seen to use an instance of the class or of a subclass, other than as `self`."""
    made = [call for each in (cls, *subclasses(cls)) for call in _constructions(each)]
    found: list[Site] = []
    for instance in made:
        for module, node in destinations(instance, True):
            parent = module.parent(node)
            call = parent if isinstance(parent, ast.Call) else module.call_of(parent)
            if not (call and wrapped_module(module, call) is node):
                found.append(Site(module, node))
            elif Site(module, call) not in made:
                made.append(Site(module, call))
    return tuple(dict.fromkeys(found))


@per_round(on_cycle=False)
def is_widely_used(function: Site) -> bool:
    """Whether so many files may use a function, or its class, that its callers are not worth reading."""
    module, node = class_of_method(*function) or function
    if not isinstance(node, FunctionNode | ast.ClassDef) or scope_of(module, node) is not module.tree:
        return False
    return is_much(module.project, files_that_may_use(module, node.name))


@per_round(on_cycle=())
def invocations(function: Site) -> tuple[Invocation, ...]:
    """The calls of a function or method that are in sight. There may be others."""
    assert isinstance(function.node, FunctionNode)
    name, cls = function.node.name, class_of_method(*function)
    if not cls:
        callables = [place for use in references(function) for place in destinations(use)]
    else:
        callables = [
            Site(module, node)
            for module in dict.fromkeys(each.module for each in relatives(cls))
            for node in module.attributes(name, *(["apply"] if autograd_function(cls) else []))
        ]
        classes = [use for each in (cls, *subclasses(cls)) for use in references(each)]
        for module, node in (*classes, *(instance_uses(cls) if name != "__init__" else ())):
            if module.attribute_of(node) in (name, "apply"):
                callables += destinations(Site(module, module.parent(node)), True)
            else:
                callables.append(Site(module, node))
    calls = [(module, call) for module, node in dict.fromkeys(callables) if (call := module.call_of(node))]
    return tuple(each for module, call in calls for each in callees(module, call) if each.function == function)


@per_round(on_cycle=())
def arguments_for(parameter: Site) -> tuple[Site, ...]:
    """What the calls in sight pass for a parameter: expressions, its default, or a `*` or `**` that may hide it."""
    module, node = parameter
    function = module.parent(module.parent(node))
    if not isinstance(function, FunctionNode | ast.Lambda) or not isinstance(node, ast.arg):
        return ()
    if node in (function.args.vararg, function.args.kwarg):
        return ()
    site = Site(module, function)
    is_lambda = isinstance(function, ast.Lambda)
    calls = [Invocation(*each, site, 0) for each in _calls_of_value(site)] if is_lambda else invocations(site)
    default, found = default_of(function, node), []
    for each in calls:
        if value := each.argument_for(node):
            found.append(Site(each.module, value))
        elif has_unpacking(each.call):
            found += [Site(each.module, hidden) for hidden in _unpackings(each.call)]
        elif default:
            found.append(Site(module, default))
    return tuple(dict.fromkeys(found))


def _unpackings(call: ast.Call) -> list[ast.AST]:
    return [*(arg for arg in call.args if isinstance(arg, ast.Starred)), *(kw for kw in call.keywords if not kw.arg)]
