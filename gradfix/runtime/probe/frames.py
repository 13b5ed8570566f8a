"""Tells the user's code from that of PyTorch and of the probe, and names places in it."""

import os
import runpy
import types

from . import MYPY
from .patching import or_none
from .pytorch import torch

if MYPY:
    from .hints import Any, Place, Sequence

FUNCTIONS = (types.FunctionType, types.MethodType)
OWN_FOLDER = os.path.dirname(os.path.abspath(__file__)) + os.sep
TORCH_FOLDER = os.path.dirname(os.path.abspath(torch.__file__)) + os.sep
USER_FILES = {}  # type: dict[str, str]


def is_launcher(filename):
    # type: (str) -> bool
    return filename.startswith(OWN_FOLDER) or filename == runpy.run_path.__code__.co_filename


def user_file(code):
    # type: (Any) -> str
    """The absolute path of the code's file, or "" if that is part of PyTorch or of the probe."""
    name = code.co_filename
    if name not in USER_FILES:
        path = os.path.abspath(name)
        foreign = name.startswith("<frozen") or is_launcher(name) or path.startswith(TORCH_FOLDER)
        USER_FILES[name] = "" if foreign else path
    return USER_FILES[name]


def user_frame(frame):
    # type: (Any) -> Any
    while frame is not None and not user_file(frame.f_code):
        frame = frame.f_back
    return frame


def place_of(frame):
    # type: (Any) -> Place | None
    return None if frame is None else (user_file(frame.f_code), frame.f_lineno)


def variable_name(value, frame):
    # type: (Any, Any) -> str | None
    names = [str(name) for name, held in list(frame.f_locals.items()) if held is value] if frame else []
    return max(sorted(names), key=len) if names else None  # a loop variable is usually the shorter one


def definition(code):
    # type: (Any) -> Place | None
    return None if code is None else (user_file(code), code.co_firstlineno)


def code_of(cls, method):
    # type: (Any, str) -> Any
    """The code of a method, beneath any decorators, if the user wrote it."""
    function = getattr(cls, method, None)  # type: Any
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    # Python 2's functools.wraps leaves the original only in the closure.
    candidates = [function] + [contents(cell) for cell in getattr(function, "__closure__", None) or ()]
    codes = [candidate.__code__ for candidate in candidates if isinstance(candidate, FUNCTIONS)]
    return next((code for code in codes if user_file(code)), None)


def argument_names(cls):
    # type: (Any) -> Sequence[str]
    """The parameters of `forward` that a caller gives."""
    code = code_of(cls, "forward")
    return code.co_varnames[code_of(cls, "setup_context") is None : code.co_argcount] if code else ()


@or_none
def contents(cell):
    # type: (Any) -> Any
    return cell.cell_contents


def is_custom(cls):
    # type: (Any) -> bool
    return str(cls.__module__).partition(".")[0] != "torch"


def adapted_object(cls, args):
    # type: (Any, Sequence[Any]) -> Any
    """The user's object, if `cls` only adapts it to a static Function, as in gradfix's callable form."""
    if args and cls.__name__.startswith("_") and not isinstance(args[-1], (torch.Tensor, torch.nn.Module, type)):
        return args[-1] if hasattr(type(args[-1]), "forward") else None
    return None
