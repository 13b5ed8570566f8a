"""GF306."""

import ast
from collections.abc import Iterator
from itertools import chain

from gradfix.analysis.age import handles_both, is_old, ran_on_python2, shows_python2, shows_python3
from gradfix.analysis.graph import callees, members, origins
from gradfix.analysis.names import find_member, qualified_name
from gradfix.analysis.syntax import Module, Site, code_statements, is_none, last_name, walk
from gradfix.analysis.torch_ops import words
from gradfix.codemods.python._receivers import classes_defining, has_own_method, is_own_iterator
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import rename, replace
from gradfix.rewrite.renames import spelled

_MESSAGE = "Iterators have no `next` method in Python 3"
_MAKERS = (
    *(f"builtins.{name}" for name in ("iter", "enumerate", "reversed", "zip", "map", "filter", "open")),
    *("itertools.", "csv.", "os.walk", "glob.iglob", "re.finditer", "io.open", "gzip.open"),
)
_METHODS = frozenset(
    words(
        """__iter__ iteritems iterkeys itervalues iterrows parameters named_parameters children named_children modules
    named_modules"""
    )
)


@rule("GF306", "iterator-next", triggers=(".next",))
def iterator_next(module: Module) -> Iterator[Diagnostic]:
    """An iterator's `next` method is called, which Python 3 and today's data loaders do not have.

    An object with a `next` of its own, such as a progress bar or one of the project's classes, is left alone. Where
    the source does not show what the object is, the call is found if the project shows Python 2 and the result is
    used. The fix is then unsafe unless that evidence is strong, and the project's own method is only reported.

    Before:

    ```python
    batches = iter(loader)
    images, labels = batches.next()
    ```

    After:

    ```python
    batches = iter(loader)
    images, labels = next(batches)
    ```
    """
    for method in module.attributes("next"):
        call = module.call_of(method)
        if not isinstance(method.ctx, ast.Load) or (call and (call.args or call.keywords)):
            continue
        found = _check_call(module, call, method.value) if call else _check_reference(module, method)
        if (
            found
            and not handles_both(module, method, "AttributeError")
            and not has_own_method(module, method.value, "next")
        ):
            yield found


def _sources(module: Module, receiver: ast.expr, through_calls: bool) -> list[Site]:
    found = origins(Site(module, receiver), through_calls)
    held = [members(Site(where, node.value)) for where, node in found if isinstance(node, ast.Subscript)]
    return [source for source in (*found, *chain(*held)) if not is_none(source.node)]


def _check_reference(module: Module, method: ast.Attribute) -> Diagnostic | None:
    """`next` without a call is mostly a link to another node, so only a plain iterator counts."""
    if not isinstance(method.value, ast.Call) and not shows_python2(module):
        return None
    sources = _sources(module, method.value, through_calls=False)
    if not sources or not all(map(_makes_iterator, sources)):
        return None
    return Diagnostic(method, f"{_MESSAGE}.", Fix.safe(rename(module, method, "__next__")))


def _check_call(module: Module, call: ast.Call, receiver: ast.expr) -> Diagnostic | None:
    sources = _sources(module, receiver, through_calls=True)
    is_seen = any(map(_makes_iterator, sources))
    if not is_seen:
        if not _is_likely_iterator(module, call, receiver, sources):
            return None
        if not all(map(_is_iterable, classes_defining(module.project, "next"))):
            return Diagnostic(call, f"{_MESSAGE}; call `next(...)` unless this is the project's own `next`.")
    edits = replace(module, call, "{}({})", spelled(module, "next", call), receiver)
    is_plain = is_seen and not any(map(_has_two_meanings, classes_defining(module.project, "next")))
    # An old PyTorch speaks for the iterators of its data loaders, and not for any object that has a `next`.
    is_loader = (is_seen or _is_named_as_iterator(receiver)) and is_old(module, clearly=True)
    is_safe = is_plain or is_loader or ran_on_python2(module)
    return Diagnostic(call, f"{_MESSAGE}.", Fix.safe(edits) if is_safe else Fix.unsafe(edits))


def _makes_iterator(site: Site) -> bool:
    module, node = site
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.GeneratorExp)
    if name := qualified_name(module, node.func):
        return name in _MAKERS or name.startswith(tuple(word for word in _MAKERS if word.endswith(".")))
    functions = [invocation.function.node for invocation in callees(module, node)]
    is_generator = any(
        isinstance(part, ast.Yield | ast.YieldFrom) for definition in functions for part in walk(definition)
    )
    return is_generator or last_name(node.func) in _METHODS


def _is_likely_iterator(module: Module, call: ast.Call, receiver: ast.expr, sources: list[Site]) -> bool:
    """A library's own class may have kept `next`, as progress bars and `tarfile` have."""
    if any(isinstance(node, ast.Call) and qualified_name(where, node.func) for where, node in sources):
        return False
    if _is_named_as_iterator(receiver):
        return shows_python2(module) or not shows_python3(module)
    return not isinstance(module.parent(call), ast.Expr) and shows_python2(module)


def _is_named_as_iterator(receiver: ast.expr) -> bool:
    return "iter" in ast.unparse(receiver).lower()


def _has_two_meanings(cls: Site) -> bool:
    """`iter` may give an instance of a class whose `next` does something else than its `__next__`."""
    methods = [find_member(cls, name) for name in ("next", "__next__")]
    bodies = [code_statements(method.node) for method in methods if method and isinstance(method.node, ast.FunctionDef)]
    names = [{last_name(node) for node in walk(body[0])} for body in bodies if len(body) == 1]
    delegates = any(found & {"next", "__next__"} and len(found - {None}) <= 2 for found in names)
    return len(bodies) == 2 and not delegates


def _is_iterable(cls: Site) -> bool:
    """Whether `next(...)` works on the class, once it has been given `__next__`."""
    return bool(find_member(cls, "__next__")) or is_own_iterator(cls)
