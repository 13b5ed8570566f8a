"""Ways to stand between the script and its libraries without being noticed."""

import functools
import importlib
import sys
import weakref

from . import MYPY

if MYPY:
    from .hints import Any, Callable, Wrapper

PYTHON_2 = sys.version_info[0] == 2
builtins = importlib.import_module("__builtin__" if PYTHON_2 else "builtins")  # type: Any


def replace(owner, name, wrapper):
    # type: (Any, str, Wrapper) -> None
    """Route `owner.name` through `wrapper`, which gets the original first."""
    original = getattr(owner, name, None)
    if original is None:
        return

    def routed(*args, **kwargs):
        # type: (*Any, **Any) -> Any
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, disguise(routed, original))


def disguise(wrapper, original):
    # type: (Any, Any) -> Any
    shared = [name for name in functools.WRAPPER_ASSIGNMENTS if hasattr(original, name)]
    functools.update_wrapper(wrapper, original, shared, ())
    wrapper.__wrapped__ = original
    return wrapper


def or_none(function):
    # type: (Wrapper) -> Wrapper
    """Some tensors (meta, nested, batched) cannot be read. That must not stop the script."""

    def guarded(*args):
        # type: (*Any) -> Any
        try:
            return function(*args)
        except Exception:
            return None

    return guarded


class Tags(object):
    """Values attached to objects, without touching them or keeping them alive."""

    def __init__(self):
        # type: () -> None
        self.entries = {}  # type: dict[int, tuple[Any, Any]]

    def put(self, target, value):
        # type: (Any, Any) -> None
        key, entries = id(target), self.entries
        entries[key] = (weakref.ref(target, lambda _: entries.pop(key, None)), value)

    def get(self, target):
        # type: (Any) -> Any
        entry = self.entries.get(id(target))
        return entry[1] if entry and entry[0]() is target else None


def after_import(name, action):
    # type: (str, Callable[[Any], None]) -> None
    """Give `action` the top-level module, now or when the script imports it."""
    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, ImportWatch(name, action))


class ImportWatch(object):
    """A finder that leaves the finding to the others."""

    def __init__(self, name, action):
        # type: (str, Callable[[Any], None]) -> None
        self.name = name
        self.action = action
        self.searching = False

    def without_self(self, search):
        # type: (Wrapper) -> Any
        self.searching = True
        try:
            return search(self.name)
        finally:
            self.searching = False

    def find_spec(self, name, *args):
        # type: (str, *Any) -> Any
        if name != self.name or self.searching:
            return None
        spec = self.without_self(importlib.import_module("importlib.util").find_spec)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            replace(spec.loader, "exec_module", self.on_execution)
        return spec

    def on_execution(self, execute, module):
        # type: (Wrapper, Any) -> None
        execute(module)
        if self in sys.meta_path:
            sys.meta_path.remove(self)
            self.action(sys.modules[self.name])

    def find_module(self, name, *args):
        # type: (str, *Any) -> Any
        return self if PYTHON_2 and name == self.name and not self.searching else None

    def load_module(self, name):
        # type: (str) -> Any
        module = self.without_self(importlib.import_module)
        self.on_execution(lambda module: None, module)
        return module
