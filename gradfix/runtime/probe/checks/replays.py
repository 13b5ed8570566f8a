"""Makes a real call of a Function again, on copies of its arguments and with the same random numbers."""

import random
import sys

from .. import MYPY
from ..pytorch import torch
from ..tensors import as_tuple

if MYPY:
    from ..hints import Any, Callable, Sequence, Wrapper


def is_tensor(value):
    # type: (Any) -> bool
    return isinstance(value, torch.Tensor)


def is_complex(tensor):
    # type: (Any) -> bool
    return bool(getattr(tensor.dtype, "is_complex", False))


def is_inexact(value):
    # type: (Any) -> bool
    return is_tensor(value) and (value.dtype.is_floating_point or is_complex(value))


def copied(value, dtype=None):
    # type: (Any, Any) -> Any
    if not is_tensor(value):
        return value
    if dtype is None or not is_inexact(value):
        return value.clone()
    if is_complex(value):
        dtype = torch.complex128 if dtype == torch.float64 else torch.complex64
    return value.to(dtype, copy=True)


def random_states():
    # type: () -> list[tuple[Wrapper, Any]]
    """Each shared generator's state, with the function that puts it back."""
    states = [(random.setstate, random.getstate()), (torch.set_rng_state, torch.get_rng_state())]  # type: list[Any]
    numpy = sys.modules.get("numpy.random")
    if numpy is not None:
        states.append((numpy.set_state, numpy.get_state()))
    if getattr(torch.cuda, "_initialized", False):
        states.append((torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all()))
    return states


class Replay(object):
    """`needs` has the positions of the arguments that need a gradient. Every method is given the values to use."""

    def __init__(self, invoke, args):
        # type: (Wrapper, Sequence[Any]) -> None
        self.invoke = invoke
        self.states = random_states()
        self.needs = [slot for slot, value in enumerate(args) if is_tensor(value) and value.requires_grad]
        # `forward` may reach a parameter through its Module as well, so that very object has to take the values.
        self.parameters = {
            slot: args[slot]
            for slot in self.needs
            if isinstance(args[slot], torch.nn.Parameter) and sum(value is args[slot] for value in args) == 1
        }

    def keeping_parameters(self, work):
        # type: (Callable[[], Any]) -> Any
        held = [(parameter, torch.detach(parameter)) for parameter in self.parameters.values()]
        try:
            return work()
        finally:
            for parameter, value in held:
                parameter.data = value

    def leaves(self, values):
        # type: (Sequence[Any]) -> list[Any]
        leaves = list(values)
        for slot, parameter in self.parameters.items():
            parameter.data, leaves[slot] = values[slot], parameter
        for slot in self.needs:
            leaves[slot].requires_grad_()
        return leaves

    def call(self, leaves):
        # type: (Sequence[Any]) -> tuple[Any, ...]
        for restore, state in self.states:
            restore(state)
        return as_tuple(self.invoke(*leaves))

    def forward(self, values):
        # type: (Sequence[Any]) -> tuple[Any, ...]
        with torch.no_grad():
            return self.call(self.leaves(values))

    def backward(self, leaves, incoming, create_graph=False):
        # type: (Sequence[Any], Sequence[Any], bool) -> Sequence[Any]
        """The gradients of the arguments in `needs`."""
        with torch.enable_grad():
            edited = set(self.needs).difference(self.parameters)  # autograd forbids an edit of a leaf
            results = self.call([leaf.clone() if slot in edited else leaf for slot, leaf in enumerate(leaves)])
            return differentiate(results, incoming, [leaves[slot] for slot in self.needs], create_graph)


def differentiate(results, weights, leaves, create_graph=False):
    # type: (Sequence[Any], Sequence[Any], Sequence[Any], bool) -> Sequence[Any]
    pairs = [pair for pair in zip(results, weights) if all(map(is_inexact, pair)) and pair[0].requires_grad]
    if not pairs:
        return [None] * len(leaves)
    roots, seeds = [result for result, _ in pairs], [weight.to(result.dtype).clone() for result, weight in pairs]
    return list(torch.autograd.grad(roots, leaves, seeds, create_graph=create_graph, allow_unused=True))
