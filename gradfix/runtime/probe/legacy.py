"""Runs legacy Functions on a PyTorch that has dropped them."""

import functools

from . import MYPY
from .patching import replace
from .pytorch import torch
from .tensors import as_tuple

if MYPY:
    from .hints import Any, Wrapper

LEGACY_CONTEXTS = {}  # type: dict[int, Any]
LEGACY_ADAPTER = []  # type: list[Any]


def call_as_legacy(instance, inputs):
    # type: (Any, tuple[Any, ...]) -> Any
    declared = next(vars(base)["forward"] for base in type(instance).__mro__ if "forward" in vars(base))
    if isinstance(declared, (staticmethod, classmethod)):
        return instance.apply(*inputs)
    return LEGACY_ADAPTER[0].apply(*(inputs + (instance,)))


def run_legacy_method(context, name, args):
    # type: (Any, str, tuple[Any, ...]) -> Any
    LEGACY_CONTEXTS[id(context.op)] = context
    try:
        return getattr(context.op, name)(*args)
    finally:
        LEGACY_CONTEXTS.pop(id(context.op), None)


def legacy_forward(context, *args):
    # type: (Any, *Any) -> Any
    context.op = args[-1]
    result = run_legacy_method(context, "forward", args[:-1])
    marked = {id(tensor) for tensor in (context.dirty_tensors or ()) + (context.non_differentiable or ())}

    def editable(output):
        # type: (Any) -> Any
        """Callers were free to edit a returned input or view."""
        if not isinstance(output, torch.Tensor) or id(output) in marked or not any(context.needs_input_grad):
            return output
        return output.clone() if output._base is not None or any(output is arg for arg in args) else output

    return tuple(editable(output) for output in result) if isinstance(result, tuple) else editable(result)


def legacy_backward(context, *gradients):
    # type: (Any, *Any) -> Any
    return as_tuple(run_legacy_method(context, "backward", gradients)) + (None,)


def emulate_legacy_functions():
    # type: () -> None
    """Let an instance stand in for the context of the call that is running, as it once did."""
    function = torch.autograd.Function
    methods = {"forward": staticmethod(legacy_forward), "backward": staticmethod(legacy_backward)}
    LEGACY_ADAPTER.append(type(function)("_LegacyFunction", (function,), dict(methods, __module__="gradfix")))
    function.needs_input_grad = property(lambda op: LEGACY_CONTEXTS[id(op)].needs_input_grad[:-1])
    function.saved_tensors = function.saved_variables = property(lambda op: LEGACY_CONTEXTS[id(op)].saved_tensors)

    def delegate(name, original, op, *tensors):
        # type: (str, Wrapper, Any, *Any) -> Any
        context = LEGACY_CONTEXTS.get(id(op))
        return original(op, *tensors) if context is None else getattr(context, name)(*tensors)

    for name in ("save_for_backward", "mark_dirty", "mark_non_differentiable"):
        replace(function, name, functools.partial(delegate, name))
