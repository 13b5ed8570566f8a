"""Finds the library class whose `__init__` a call runs, directly or through the project's subclasses."""

import ast
from typing import NamedTuple

from gradfix.analysis.names import External, is_class, is_super_call, lineage, meaning, own_member
from gradfix.analysis.syntax import Module, Site, last_name


class Callee(NamedTuple):
    """A library's function or class. `explicit_self` is set for `Base.__init__(self, ...)`."""

    name: str
    explicit_self: bool = False


def library_callee(module: Module, call: ast.Call) -> Callee | None:
    if not isinstance(call.func, ast.Attribute) or last_name(call.func) != "__init__":
        return _named_by(module, call.func, explicit_self=False)
    if not is_super_call(call.func.value):
        return _named_by(module, call.func.value, explicit_self=True)
    assert isinstance(call.func.value, ast.Call)
    owner = module.enclosing(call, ast.ClassDef)
    named = call.func.value.args[:1]
    if not owner or (named and last_name(named[0]) not in (owner.name, "__class__")):
        return None
    name = _first_constructor(lineage(Site(module, owner))[1:])
    return Callee(name) if name else None


def _named_by(module: Module, node: ast.expr, explicit_self: bool) -> Callee | None:
    symbol = meaning(module, node)
    if isinstance(symbol, Site) and is_class(symbol):
        name = _first_constructor(lineage(symbol))
    else:
        name = symbol.name if isinstance(symbol, External) else None
    return Callee(name, explicit_self) if name else None


def _first_constructor(classes: tuple[Site | External, ...]) -> str | None:
    first = next((each for each in classes if isinstance(each, External) or own_member(each, "__init__")), None)
    return first.name if isinstance(first, External) else None
