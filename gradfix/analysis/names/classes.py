"""Inheritance, methods and instance attributes. A class is the Site of its `class` statement."""

import ast
from collections.abc import Collection

from gradfix.analysis.names.function_names import derived_names
from gradfix.analysis.names.references import references
from gradfix.analysis.names.symbols import External, meanings
from gradfix.analysis.syntax import (
    FunctionNode,
    Module,
    Site,
    bindings_in,
    has_decorator,
    is_name,
    per_module,
    per_round,
    positional_parameters,
    reaching,
    reaching_end,
    scope_of,
)


def is_class(symbol: object) -> bool:
    return isinstance(symbol, Site) and isinstance(symbol.node, ast.ClassDef)


def classes_meant(module: Module, node: ast.AST) -> list[Site]:
    """The project's classes that a name or dotted name may mean."""
    return [symbol for symbol in meanings(module, node) if isinstance(symbol, Site) and is_class(symbol)]


@per_round(on_cycle=())
def lineage(cls: Site) -> tuple[Site | External, ...]:
    """The class and its known ancestors, in the order in which Python looks for a method."""
    assert isinstance(cls.node, ast.ClassDef)
    order: list[Site | External] = []
    for base in cls.node.bases:
        for symbol in meanings(cls.module, base.value if isinstance(base, ast.Subscript) else base):
            if isinstance(symbol, External):
                order.append(symbol)
            elif isinstance(symbol, Site) and is_class(symbol):
                order += lineage(symbol)
    # An ancestor that two bases share comes after both.
    return (cls, *reversed(dict.fromkeys(reversed(order))))


def project_lineage(cls: Site) -> list[Site]:
    return [relative for relative in lineage(cls) if isinstance(relative, Site)]


def external_bases(cls: Site) -> list[str]:
    """The full names of the ancestors that are outside the project."""
    return [relative.name for relative in lineage(cls) if isinstance(relative, External)]


def inherits(cls: Site, names: Collection[str]) -> bool:
    return any(name in names for name in external_bases(cls))


def is_nn_module(cls: Site) -> bool:
    return any(name.startswith("torch.nn.") and name != "torch.nn.Parameter" for name in external_bases(cls))


@per_round(on_cycle=())
def subclasses(cls: Site) -> tuple[Site, ...]:
    """Every class in the project that inherits from this one, directly or not."""
    uses = references(cls) if getattr(cls.node, "name", None) in derived_names(cls.project) else ()
    parents = [Site(use.module, use.module.parent(use.node)) for use in uses]
    children = [parent for parent in parents if is_class(parent) and cls in lineage(parent)]
    return tuple(dict.fromkeys(found for child in children for found in (child, *subclasses(child))))


@per_round(on_cycle=[])
def relatives(cls: Site) -> list[Site]:
    """The classes whose methods may run on an instance of this class or of a subclass."""
    return list(dict.fromkeys(above for relative in (cls, *subclasses(cls)) for above in project_lineage(relative)))


@per_round(on_cycle=[])
def modules_of_relatives(cls: Site) -> list[Module]:
    return list(dict.fromkeys(relative.module for relative in relatives(cls)))


@per_module
def _own_member(module: Module, cls: ast.AST, name: str) -> Site | None:
    bindings = reaching_end(module, bindings_in(module, cls, name))
    return Site(module, bindings[-1].node) if bindings else None


def own_member(cls: Site, name: str) -> Site | None:
    """The `def` or assigned name that the class body itself leaves under `name`."""
    return _own_member(*cls, name)


def find_member(cls: Site, name: str, skip_own: bool = False) -> Site | None:
    """The member that the class has or inherits from the project's classes."""
    return next((found for relative in project_lineage(cls)[skip_own:] if (found := own_member(relative, name))), None)


def class_of_method(module: Module, function: ast.AST) -> Site | None:
    scope = scope_of(module, function)
    return Site(module, scope) if isinstance(scope, ast.ClassDef) else None


@per_module
def class_of_self(module: Module, node: ast.AST) -> Site | None:
    """The enclosing class, if `node` is a method's `self`, whatever it is called."""
    bindings = reaching(module, node) if isinstance(node, ast.Name) else []
    if len(bindings) != 1 or not isinstance(method := bindings[0].scope, FunctionNode):
        return None
    if positional_parameters(method)[:1] != [bindings[0].node] or has_decorator(method, "staticmethod"):
        return None
    return class_of_method(module, method)


def is_super_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and is_name(node.func, "super")


@per_round(on_cycle=())
def self_attributes(cls: Site, name: str) -> tuple[Site, ...]:
    """Every `self.name`, read or stored, in the class and its relatives."""
    family = set(relatives(cls))
    accesses = (access for module in modules_of_relatives(cls) for access in _self_accesses(module, name))
    return tuple(access for owner, access in accesses if owner in family)


@per_module
def _self_accesses(module: Module, name: str) -> list[tuple[Site | None, Site]]:
    return [(class_of_self(module, node.value), Site(module, node)) for node in module.attributes(name)]


def is_store(site: Site) -> bool:
    return isinstance(getattr(site.node, "ctx", None), ast.Store)
