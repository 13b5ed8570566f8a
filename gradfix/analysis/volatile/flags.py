"""The places that set, clear or read a tensor's `volatile` flag."""

import ast

from gradfix.analysis.graph import classes_of, destinations, origins
from gradfix.analysis.names import class_of_self, classes_meant, inherits, meanings, qualified_name
from gradfix.analysis.syntax import Module, Project, Site, argument, bindings_by_scope, is_name, last_name, per_round
from gradfix.analysis.values import Kind, imports_library, values_of
from gradfix.analysis.volatile.detached import outermost_alias
from gradfix.analysis.volatile.wrappers import VARIABLE, Wrapper, wrappers

_OPTIONS = frozenset({"args", "opt", "opts", "options", "cfg", "config", "params", "flags", "FLAGS", "settings"})


def is_tensor_flag(module: Module, node: ast.Attribute) -> bool:
    """Whether `x.volatile` is the flag of a tensor, and not an option or a field of something else."""
    values = values_of(module, node.value)
    if values.seen_as(Kind.TENSOR):
        return True
    if not values.seen_as(Kind.UNKNOWN) and values.each:
        return False
    if last_name(node.value) in _OPTIONS or classes_of(Site(module, node.value)) or qualified_name(module, node.value):
        return False
    is_class = bool(classes_meant(module, node.value))
    return not is_class and imports_library(module, "torch") and not _has_own_field(module.project)


@per_round(on_cycle=False)
def _has_own_field(project: Project) -> bool:
    for module in project.modules_mentioning("volatile"):
        if any(class_of_self(module, attribute.value) for attribute in module.attributes("volatile")):
            return True
        if any(isinstance(scope, ast.ClassDef) for scope in bindings_by_scope(module, "volatile")):
            return True
    return False


def assigned_flag(module: Module, statement: ast.AST) -> ast.Attribute | None:
    """`x.volatile`, if the statement assigns to that alone."""
    match statement:
        case ast.Assign(targets=[ast.Attribute(attr="volatile") as target]) if is_tensor_flag(module, target):
            return target
    return None


@per_round(on_cycle={})
def flag_wrappers(module: Module) -> dict[ast.AST, Wrapper]:
    """Each call of `Variable`, and each call with `volatile=` of something that hands its keywords on to it."""
    found = dict(wrappers(module))
    for given in module.nodes(ast.keyword) if "volatile" in module.text else ():
        call = module.parent(given)
        if given.arg == "volatile" and isinstance(call, ast.Call) and call not in found and _forwards(module, call):
            found[call] = Wrapper(call, None, argument(call, None, "requires_grad"), given.value)
    return found


def _forwards(module: Module, call: ast.Call) -> bool:
    if qualified_name(module, call.func) == "functools.partial":
        return bool(call.args) and qualified_name(module, call.args[0]) == VARIABLE
    if is_name(call.func, "Variable") and not meanings(module, call.func):
        return imports_library(module, "torch")
    return any(map(_stands_for_variable, origins(Site(module, call.func))))


def _stands_for_variable(definition: Site) -> bool:
    module, node = definition
    if isinstance(node, ast.ClassDef):
        return inherits(definition, {VARIABLE})
    if not isinstance(node, ast.FunctionDef | ast.Lambda) or not node.args.kwarg:
        return False
    inside = [wrapper.call for wrapper in wrappers(module).values() if module.contains(node, wrapper.call)]
    name = node.args.kwarg.arg
    given = [call for call in inside if any(not named.arg and is_name(named.value, name) for named in call.keywords)]
    uses = [use for call in given for use in destinations(Site(module, call))]
    return bool(given) and not any(_is_computed_with(*use) for use in uses)


def _is_computed_with(module: Module, use: ast.AST) -> bool:
    """Whether a helper does more with its new tensor than hand it back."""
    parent = module.parent(outermost_alias(module, use))
    return isinstance(parent, ast.BinOp) or (isinstance(parent, ast.Call) and last_name(parent.func) != "append")
