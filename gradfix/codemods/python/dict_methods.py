"""GF304."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import handles_both, is_defined_in_project, ran_on_python2, shows_python2, shows_python3
from gradfix.analysis.graph import classes_of
from gradfix.analysis.names import external_bases, find_member, is_super_call, own_member
from gradfix.analysis.syntax import Module, Site, has_unpacking
from gradfix.analysis.values import Kind, imports_library, values_of
from gradfix.codemods.python._iteration import is_consumed
from gradfix.codemods.python._receivers import classes_defining, has_own_method, is_from_pandas
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import rename, replace

_METHODS = ("iteritems", "iterkeys", "itervalues", "viewitems", "viewkeys", "viewvalues", "has_key")


@rule("GF304", "dict-method", triggers=_METHODS)
def dict_method(module: Module) -> Iterator[Diagnostic]:
    """A method that dictionaries lost in Python 3, such as `iteritems` or `has_key`.

    `iteritems`, `iterkeys`, `itervalues` and their `view` forms become `items`, `keys` and `values`, inside `iter` if
    the result is kept. `has_key` becomes `in`.

    The methods of the project's own classes, of pandas and of six are left alone. If the project defines a method of
    the same name and the source does not show which one a call means, the call is reported.

    Before:

    ```python
    rates = {"conv": 0.1}
    for name, rate in rates.iteritems():
        if not rates.has_key(name):
            print(rate)
    ```

    After:

    ```python
    rates = {"conv": 0.1}
    for name, rate in rates.items():
        if name not in rates:
            print(rate)
    ```
    """
    for call in module.calls(*_METHODS):
        method = call.func
        if not isinstance(method, ast.Attribute) or call.keywords or has_unpacking(call):
            continue
        if len(call.args) != (method.attr == "has_key") or handles_both(module, call, "AttributeError"):
            continue
        if has_own_method(module, method.value, method.attr):
            continue
        new = "__contains__" if call.args else _new_name(method)
        message = f"Dictionaries have no `{method.attr}` in Python 3"
        classes = classes_of(Site(module, method.value))
        if any(map(_may_have_any_method, classes)):
            continue
        is_dict = classes or values_of(module, method.value).seen_as(Kind.MAPPING)
        if not is_dict and _may_be_foreign(module, method.value):
            continue
        owners = classes_defining(module.project, method.attr)
        is_same = (
            all(own_member(cls, new) for cls in owners) if owners else not is_defined_in_project(module, method.attr)
        )
        if (is_dict and not classes) or is_same or (classes and owners):
            yield Diagnostic(call, f"{message}.", Fix.safe(_repair(module, call, method)))
        else:
            yield Diagnostic(call, f"{message}; use `{new}` unless this is the project's own `{method.attr}`.")


def _may_have_any_method(cls: Site) -> bool:
    """A `__getattr__` that hands on to a dictionary finds no such method either, but may as well supply one."""
    is_plain = all(
        base.startswith(("builtins.", "collections.", "UserDict.", "torch.")) for base in external_bases(cls)
    )
    return not ran_on_python2(cls.module) and (not is_plain or bool(find_member(cls, "__getattr__")))


def _may_be_foreign(module: Module, receiver: ast.expr) -> bool:
    """Whether the receiver may be a library's object that still has the method."""
    if is_from_pandas(module, receiver):
        return True
    return not shows_python2(module) and (shows_python3(module) or imports_library(module, "pandas"))


def _new_name(method: ast.Attribute) -> str:
    return method.attr.removeprefix("iter").removeprefix("view")


def _repair(module: Module, call: ast.Call, method: ast.Attribute) -> list[Edit]:
    if call.args:
        parent = module.parent(call)
        if is_super_call(method.value):
            return rename(module, method, "__contains__")
        if isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not):
            return replace(module, parent, "{} not in {}", call.args[0], method.value)
        return replace(module, call, "{} in {}", call.args[0], method.value)
    edits = rename(module, method, _new_name(method))
    if method.attr.startswith("view") or is_consumed(module, call):
        return edits
    return edits + replace(module, call, "iter({})", call)
