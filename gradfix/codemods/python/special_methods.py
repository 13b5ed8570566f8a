"""GF307."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import handles_both, python2_fix, shows_python2
from gradfix.analysis.names import class_of_method, external_bases, find_member, own_member
from gradfix.analysis.syntax import Module, Site, default_of, last_name, positional_parameters
from gradfix.codemods.python._receivers import is_own_iterator
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.statements import insert_after

_RENAMED = {
    "next": "__next__",
    "__nonzero__": "__bool__",
    "__div__": "__truediv__",
    "__rdiv__": "__rtruediv__",
    "__idiv__": "__itruediv__",
}
# Any other base class may forward `__next__` to `next` itself.
_PLAIN_BASES = ("builtins.", "torch.", "threading.", "multiprocessing.", "collections.", "abc.")


@rule("GF307", "old-special-method", triggers=(*(f"def {word}" for word in _RENAMED), "__cmp__", "__metaclass__"))
def old_special_method(module: Module) -> Iterator[Diagnostic]:
    """A class defines a special method that only Python 2 calls.

    An iterator with `next` gets `__next__`. In a project whose source shows Python 2, `__nonzero__` gets `__bool__`
    and `__div__` gets `__truediv__`, and `__cmp__` and `__metaclass__` are reported. The old method stays, since other
    code may call it by name.

    A class that has the new method already is left alone, and so is a `next` in a class that is no iterator.

    Before:

    ```python
    class Batches(object):
        def __iter__(self):
            return self

        def next(self):
            return self.queue.get()
    ```

    After:

    ```python
    class Batches(object):
        def __iter__(self):
            return self

        def next(self):
            return self.queue.get()

        def __next__(self):
            return self.next()
    ```
    """
    for method in module.nodes(ast.FunctionDef):
        if (method.name not in _RENAMED and method.name != "__cmp__") or not (cls := class_of_method(module, method)):
            continue
        if own_member(cls, method.name) != Site(module, method) or handles_both(module, method):
            continue
        if method.name == "__cmp__":
            if not find_member(cls, "__lt__") and shows_python2(module):
                yield Diagnostic(method, "Python 3 ignores `__cmp__`; define `__eq__`, `__lt__` and `__hash__`.")
        elif _lacks_new_name(cls, method):
            message = f"Python 3 calls `{_RENAMED[method.name]}`, not `{method.name}`."
            edits = insert_after(module, method, _forwarder(method))
            # Without these two, Python 3 raises nothing: an instance is true, and `/=` falls back on `/`.
            is_silent = method.name in ("__nonzero__", "__idiv__")
            yield Diagnostic(method, message, python2_fix(module, edits) if is_silent else Fix.safe(edits))
    for name in module.names("__metaclass__"):
        value = getattr(module.parent(name), "value", name)
        is_harmless = last_name(value) in ("ABCMeta", "type", "__metaclass__")
        if class_of_method(module, name) and not is_harmless and shows_python2(module):
            yield Diagnostic(name, "Python 3 ignores `__metaclass__`; pass `metaclass=` in the `class` statement.")


def _lacks_new_name(cls: Site, method: ast.FunctionDef) -> bool:
    # A base class with the old method gets the forwarder, which serves its subclasses too.
    if find_member(cls, _RENAMED[method.name]) or _base_gets_it(cls, method.name):
        return False
    if method.name != "next":
        return shows_python2(cls.module)
    needs_arguments = any(not default_of(method, parameter) for parameter in positional_parameters(method)[1:])
    has_plain_bases = all(name.startswith(_PLAIN_BASES) for name in external_bases(cls))
    return not needs_arguments and has_plain_bases and is_own_iterator(cls)


def _base_gets_it(cls: Site, name: str) -> bool:
    inherited = find_member(cls, name, skip_own=True)
    if not inherited or not isinstance(inherited.node, ast.FunctionDef):
        return False
    base = class_of_method(*inherited)
    return bool(base and cls.project.is_writable(base.module.path) and _lacks_new_name(base, inherited.node))


def _forwarder(method: ast.FunctionDef) -> str:
    """A method, not an alias, so that a subclass's version is the one that runs."""
    other = "other" if "div" in method.name else ""
    parameters = ", ".join(filter(None, ("self", other)))
    call = f"self.{method.name}({other})"
    result = f"bool({call})" if method.name == "__nonzero__" else call
    return f"\ndef {_RENAMED[method.name]}({parameters}):\n    return {result}"
