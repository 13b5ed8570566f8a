"""Where a class or an instance goes once it is used as a value: through containers, arguments and returns."""

import ast

from gradfix.analysis.graph import ADDING_METHODS, Slots, callees, invocations, reads_of, through_container, unpacked
from gradfix.analysis.names import parameter_uses
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    all_parameters,
    default_of,
    last_name,
    per_round,
    reaching,
    scope_of,
)

_MOST_STEPS = 200

_Place = tuple[Site, Slots]


@per_round(on_cycle=())
def onward_uses(value: Site) -> tuple[Site, ...]:
    """The places that are seen to get the value, and those at which it goes out of sight."""
    seen: list[_Place] = [(value, ())]
    found = []
    for site, slots in seen:
        later = _next(site, slots) if len(seen) < _MOST_STEPS else None
        seen += [each for each in dict.fromkeys(later or ()) if each not in seen]
        is_idle = slots and isinstance(site.module.parent(site.node), ast.Attribute | ast.Subscript | ast.Compare)
        found += [site] if later is None and not is_idle else []
    return tuple(dict.fromkeys(found))


def is_called_as_instance(cls: Site) -> bool:
    """Whether a class that is used as a value at this place is seen to be constructed, and the instance called."""
    made = [Site(module, call) for module, node in onward_uses(cls) if (call := module.call_of(node))]
    return any(module.call_of(node) for each in made for module, node in onward_uses(each))


def _next(site: Site, slots: Slots) -> list[_Place] | None:
    module, node = site
    if step := through_container(module, node, slots):
        return [(Site(module, step[0]), step[1])]
    match parent := module.parent(node):
        case ast.BoolOp() | ast.IfExp() if getattr(parent, "test", None) is not node:
            return [(Site(module, parent), slots)]
        case ast.Assign(targets):
            return _stored(module, targets, slots)
        case ast.For(target) | ast.comprehension(target) if slots and parent.iter is node:
            return _stored(module, [target], slots[1:])
        case ast.Return():
            calls = invocations(Site(module, scope_of(module, parent)))
            return [(Site(each.module, each.call), slots) for each in calls] or None
        case ast.arguments() if isinstance(function := module.parent(parent), FunctionNode):
            parameter = next(each for each in all_parameters(function) if default_of(function, each) is node)
            return [(Site(module, use), slots) for use in parameter_uses(module, parameter)]
        case ast.keyword() if isinstance(call := module.parent(parent), ast.Call):
            return _passed(module, call, parent.value, slots)
        case ast.Call(func) if func is not node and isinstance(node, ast.expr):
            return _passed(module, parent, node, slots)
    return None


def _passed(module: Module, call: ast.Call, value: ast.expr, slots: Slots) -> list[_Place] | None:
    parameters = [(each.function.module, each.parameter_for(value)) for each in callees(module, call)]
    if parameters and all(parameter for _, parameter in parameters):
        return [(Site(where, use), slots) for where, each in parameters for use in parameter_uses(where, each)]
    if isinstance(call.func, ast.Attribute) and last_name(call.func) in ADDING_METHODS - {"extend"}:
        return _held_by(module, call.func.value, (None, *slots))
    return None


def _stored(module: Module, targets: list[ast.expr], slots: Slots) -> list[_Place] | None:
    groups = [
        _held_by(module, part.value, (None, *inner))
        if isinstance(part, ast.Subscript)
        else _held_by(module, part, inner)
        for target in targets
        for part, inner in unpacked(target, slots)
    ]
    return None if None in groups else [place for group in groups for place in group or ()]


def _held_by(module: Module, holder: ast.expr, slots: Slots) -> list[_Place] | None:
    is_read = isinstance(holder, ast.Name) and isinstance(holder.ctx, ast.Load)
    holders = [each.node for each in reaching(module, holder)] if isinstance(holder, ast.Name) and is_read else [holder]
    reads = [read for each in holders for read in reads_of(Site(module, each)) or ()]
    if not reads and isinstance(holder, ast.Attribute):
        # On a context, or on another object that is not followed, the same spelling has to do.
        alike = [each for each in module.attributes(holder.attr) if module.source(each) == module.source(holder)]
        reads = [Site(module, each) for each in alike if isinstance(each.ctx, ast.Load)]
    return [(read, slots) for read in reads] or None
