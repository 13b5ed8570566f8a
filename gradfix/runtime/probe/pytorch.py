"""The script's PyTorch, whichever release it is."""

import importlib
import sys

from . import MYPY
from .patching import replace

if MYPY:
    from .hints import Any, Wrapper

torch = importlib.import_module("torch")  # type: Any
RELEASE = tuple(int(part) for part in torch.__version__.split(".")[:2])
RUNS_LEGACY_FUNCTIONS = RELEASE < (1, 5)


def under_transform():
    # type: () -> bool
    """Whether `torch.func` is at work; it runs Functions by rules of its own."""
    return bool(getattr(torch._C, "_are_functorch_transforms_active", bool)())


def replace_operator(owner, name, wrapper):
    # type: (Any, str, Wrapper) -> None
    """As `replace`, for a built-in function. TorchScript knows those by identity, and must go on knowing it."""
    home = sys.modules.get("torch.jit._builtins") or torch.jit
    operators = getattr(home, "_get_builtin_table", dict)()  # type: dict[int, str]
    operator = operators.get(id(getattr(owner, name, None)))
    replace(owner, name, wrapper)
    if operator:
        operators[id(getattr(owner, name))] = operator
