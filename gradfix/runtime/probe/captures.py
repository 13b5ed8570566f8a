"""Finds the parameters that a Function's `forward` uses, whether or not they are its arguments."""

import importlib
import weakref

from . import MYPY
from .patching import or_none
from .pytorch import torch

if MYPY:
    from .hints import Any, Callable, Wrapper
    from .session import Session
    from .subjects import Call

WATCHED_CALLS = 8  # from each line
# Older releases have no modes, and go without this.
MODE = getattr(or_none(importlib.import_module)("torch.overrides"), "TorchFunctionMode", object)  # type: Any


class Capture(MODE):  # type: ignore[misc]
    def __init__(self):
        # type: () -> None
        MODE.__init__(self)
        self.parameters = []  # type: list[Any]

    def __torch_function__(self, function, types, args=(), kwargs=None):
        # type: (Wrapper, Any, Any, Any) -> Any
        result = function(*args, **(kwargs or {}))
        if isinstance(result, (torch.Tensor, tuple)) and not isinstance(result, torch.Size):
            given = list(args) + list((kwargs or {}).values())
            given += [item for value in given if isinstance(value, (list, tuple)) for item in value]
            self.parameters += [value for value in given if isinstance(value, torch.nn.Parameter)]
        return result


def noting_parameters(session, call, run):
    # type: (Session, Call, Callable[[], Any]) -> Any
    if MODE is object or call.site.calls > WATCHED_CALLS or not any(call.needs):
        return run()
    capture = Capture()
    with capture:
        result = run()
    for parameter in (parameter for parameter in capture.parameters if parameter.requires_grad):
        fate = session.fate(parameter)
        call.site.used[fate] = session.names.get(parameter)
        if not fate.has_gradient:
            session.awaited[fate] = weakref.ref(parameter)
    return result
