"""Whose method an old-style call such as `x.iteritems()` or `x.next()` means."""

import ast

from gradfix.analysis.age import shows_python3
from gradfix.analysis.graph import classes_of, instance_uses, origins, returned_values
from gradfix.analysis.names import class_of_self, find_member, is_class, subclasses
from gradfix.analysis.syntax import FunctionNode, Module, Project, Site, bindings_by_scope, is_name, per_round
from gradfix.analysis.values import PANDAS, values_of


@per_round(on_cycle=())
def classes_defining(project: Project, method: str) -> tuple[Site, ...]:
    """The project's classes whose own body defines `method`."""
    signs = (f"def {method}(", f" {method} =", f"\t{method} =")
    modules = project.modules_mentioning(method, lambda text: any(name in text for name in signs))
    scopes = [Site(module, scope) for module in modules for scope in bindings_by_scope(module, method)]
    return tuple(filter(is_class, scopes))


def has_own_method(module: Module, receiver: ast.expr, method: str) -> bool:
    """Whether the receiver is seen to be an instance of one of the project's classes that has `method`."""
    if not classes_defining(module.project, method):
        return False
    classes = [cls for source in origins(Site(module, receiver), True) for cls in classes_of(source)]
    classes += classes_of(Site(module, receiver))
    return any(find_member(relative, method) for cls in classes for relative in (cls, *subclasses(cls)))


def is_from_pandas(module: Module, receiver: ast.expr) -> bool:
    return PANDAS in values_of(module, receiver).each


def is_own_iterator(cls: Site) -> bool:
    """Whether Python is asked to advance the class's instances: `__iter__` gives one, or `next` is called on one."""
    # Searching the project for subclasses and instances is dear, and Python 3 code has no need of it.
    is_new = shows_python3(cls.module)
    methods = [
        method
        for relative in (cls, *(() if is_new else subclasses(cls)))
        if (method := find_member(relative, "__iter__"))
    ]
    returned = [
        value
        for definition in methods
        if isinstance(definition.node, FunctionNode)
        for value in returned_values(definition)
    ]
    if any(class_of_self(*source) for source in returned):
        return True
    return not is_new and any(is_advanced(*use) for use in instance_uses(cls))


def is_advanced(module: Module, node: ast.AST) -> bool:
    """Whether `node` has to be an iterator: it is passed to `next`, or returned from `__iter__`."""
    if isinstance(module.parent(node), ast.Return):
        return getattr(module.function_of(node), "name", "") == "__iter__"
    call = module.call_taking(node)
    return bool(call and is_name(call.func, "next"))
