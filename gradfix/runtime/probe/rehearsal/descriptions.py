"""Describes a value by its type, element type and shape, without keeping or changing it."""

import itertools
import sys

from .. import MYPY
from ..pytorch import torch

if MYPY:
    from ..hints import Any, Record

PARTS = 8
CLASSES = {}  # type: dict[tuple[str, str], list[str]]
PLAIN = ((bool, "bool"), (int, "int"), (float, "float"), (str, "str"), (bytes, "bytes"), (type(None), "none"))
HOLDERS = ((torch.Size, "shape"), ((list, tuple), "sequence"), ((set, frozenset), "set"), (dict, "mapping"))


def describe(value, depth=1):
    # type: (Any, int) -> Record
    """The `parts` of a container describe its first items, or a mapping's keys."""
    cls, numpy = type(value), sys.modules.get("numpy")
    name = "%s.%s" % (cls.__module__, cls.__name__) if cls.__module__ != "builtins" else cls.__name__
    if isinstance(value, torch.Tensor):
        dtype = str(value.dtype).rpartition(".")[2]
        return {
            "kind": "tensor",
            "type": name,
            "dtype": dtype,
            "shape": list(value.shape),
            "grad": value.requires_grad,
            "is_saved": hasattr(type(value.grad_fn), "_saved_result"),
        }
    if numpy is not None and isinstance(value, (numpy.ndarray, numpy.generic)) and not isinstance(value, (str, bytes)):
        return {"kind": "array", "type": name, "dtype": value.dtype.name, "shape": list(value.shape)}
    for classes, kind in PLAIN:
        if isinstance(value, classes):
            return {"kind": kind, "type": name}
    for holder, kind in HOLDERS:
        if isinstance(value, holder):
            items = itertools.islice(builtin_iterator(value), PARTS if depth else 0)
            return {"kind": kind, "type": name, "parts": [describe(item, depth - 1) for item in items]}
    return {
        "kind": "module" if isinstance(value, torch.nn.Module) else "other",
        "type": name,
        "classes": classes_of(cls),
    }


def classes_of(cls):
    # type: (Any) -> list[str]
    """The class and its bases, each by the shortest path under which its library offers it."""
    name = cls.__module__, cls.__name__
    if name not in CLASSES:
        CLASSES[name] = []
        for base in cls.__mro__[:-1]:
            parts = str(base.__module__).split(".")
            homes = [".".join(parts[: length + 1]) for length in range(len(parts))]
            offering = [
                home for home in homes if getattr(sys.modules.get(home), "__dict__", {}).get(base.__name__) is base
            ]
            CLASSES[name] += ["%s.%s" % (home, base.__name__) for home in offering[:1]]
    return CLASSES[name]


def builtin_iterator(container):
    # type: (Any) -> Any
    """A subclass's own `__iter__` may do anything."""
    builtin = next(base for base in type(container).__mro__ if base.__module__ == "builtins")
    return vars(builtin)["__iter__"](container)
