"""`--cpu`: keeps a script that was written for a GPU on the CPU."""

import functools
import sys

from . import MYPY
from .frames import user_file
from .patching import replace
from .pytorch import replace_operator, torch

if MYPY:
    from .hints import Any, Wrapper
    from .session import Session

ELEMENT_TYPES = ("Float", "Double", "Half", "Long", "Int", "Short", "Char", "Byte", "Bool")
FACTORIES = """arange as_tensor empty empty_like eye full full_like linspace logspace ones ones_like rand rand_like
randint randint_like randn randn_like randperm range sparse_coo_tensor tensor tril_indices triu_indices
zeros zeros_like"""
METHODS = "to type new_empty new_full new_ones new_tensor new_zeros"
WITHOUT_EFFECT = "set_device synchronize empty_cache reset_peak_memory_stats reset_max_memory_allocated"
ANSWERS = {"is_available": True, "device_count": 1, "current_device": 0, "get_device_name": "CPU"}


def on_cpu(value):
    # type: (Any) -> Any
    if isinstance(value, (str, torch.device)) and str(value).startswith("cuda"):
        return "cpu"
    return value.replace("torch.cuda.", "torch.") if isinstance(value, str) else value


def redirect(original, *args, **kwargs):
    # type: (Wrapper, *Any, **Any) -> Any
    if isinstance(kwargs.get("device"), int):
        kwargs["device"] = "cpu"
    kwargs.pop("pin_memory", None)
    return original(*map(on_cpu, args), **{name: on_cpu(value) for name, value in kwargs.items()})


def move(original, target, *args, **kwargs):
    # type: (Wrapper, Any, *Any, **Any) -> Any
    """A bare number is a GPU."""
    args = ("cpu",) + args[1:] if args and isinstance(args[0], int) else args
    return redirect(original, target, *args, **kwargs)


def load(original, source, map_location=None, *args, **kwargs):
    # type: (Wrapper, Any, Any, *Any, **Any) -> Any
    return original(source, "cpu", *args, **kwargs)


def answer_about_gpus(session, pretend):
    # type: (Session, bool) -> None
    """A script that has no branch for the CPU is told of a GPU. PyTorch itself is never deceived."""

    def answer(value, original, *args, **kwargs):
        # type: (Any, Wrapper, *Any, **Any) -> Any
        if not user_file(sys._getframe(2).f_code):
            return original(*args, **kwargs)
        session.seen["asked_for_gpu"] = True
        return value if pretend else original(*args, **kwargs)

    for name, value in ANSWERS.items():
        replace(torch.cuda, name, functools.partial(answer, value))


def stay_on_cpu():
    # type: () -> None
    for owner, name in ((torch.Tensor, "cuda"), (torch.Tensor, "pin_memory"), (torch.nn.Module, "cuda")):
        replace(owner, name, lambda original, target, *args, **kwargs: target)
    for name in WITHOUT_EFFECT.split():
        replace(torch.cuda, name, lambda *args, **kwargs: None)
    for name in (kind + "Tensor" for kind in ELEMENT_TYPES if hasattr(torch, kind + "Tensor")):
        setattr(torch.cuda, name, getattr(torch, name))
    replace(torch.cuda.device, "__init__", lambda original, context, device: original(context, -1))
    for name in FACTORIES.split():
        replace_operator(torch, name, redirect)
    for name in METHODS.split():
        replace(torch.Tensor, name, move if name == "to" else redirect)
    replace(torch.nn.Module, "to", move)
    replace(torch, "set_default_tensor_type", redirect)
    replace(torch, "set_default_device", redirect)
    replace(torch, "load", load)
