"""Reads tensors: checksums that show an edit, and summaries that stand for the values."""

import base64
import math
import struct

from . import MYPY
from .patching import or_none
from .pytorch import torch

if MYPY:
    from .hints import Any, Record

WHOLE_TENSOR = 512  # a larger tensor is recorded as samples, and as statistics of blocks
BLOCKS = 64
SAMPLES = 128
CHUNK = 1 << 20  # elements converted to float64 at a time
CHECKSUMS = 61  # a prime, so that the sums do not line up with rows that add up to zero


def as_tuple(value):
    # type: (Any) -> tuple[Any, ...]
    return tuple(value) if isinstance(value, (tuple, list)) else (value,)


def tensors_in(values):
    # type: (Any) -> list[Any]
    return [value for value in as_tuple(values) if isinstance(value, torch.Tensor)]


def flatten(tensor):
    # type: (Any) -> Any
    tensor = torch.detach(tensor)
    if tensor.is_sparse:
        tensor = tensor.coalesce()._values()
    if getattr(tensor.dtype, "is_complex", False):
        tensor = torch.view_as_real(tensor.resolve_conj())
    return tensor.reshape(-1)


@or_none
def quick_fingerprint(tensor):
    # type: (Any) -> Any
    """A third of the cost of `fingerprint`. Behind the version counter's back, it misses an edit that keeps the sum."""
    if tensor.dtype not in (torch.float32, torch.float64) or tensor.is_sparse:
        return fingerprint(tensor)
    total = torch.detach(tensor).sum().item()
    return tensor._version, repr(total), is_finite(total)


@or_none
def fingerprint(tensor):
    # type: (Any) -> Any
    """Changes when the tensor is edited, even behind the version counter's back. It costs one pass and no copy."""
    flat = flatten(tensor)
    body = flat.numel() - flat.numel() % CHECKSUMS
    if flat.element_size() < 4:
        flat = flat.float()
    sums = flat[:body].view(-1, CHECKSUMS).sum(0).tolist() if body else []
    sums += flat[body:].tolist()
    return tensor._version, struct.pack("%dd" % len(sums), *sums), is_finite(sum(sums))


def is_finite(number):
    # type: (float) -> bool
    return not (math.isnan(number) or math.isinf(number))


@or_none
def has_nan_or_infinity(tensor):
    # type: (Any) -> bool
    sum_is_finite = quick_fingerprint(tensor)[2]  # it may also have overflowed
    return not sum_is_finite and not is_finite((flatten(tensor) * 0).sum().item())


@or_none
def overlap(tensors):
    # type: (list[Any]) -> bool
    """Whether an edit to one element would show in another, as in the gradient of `sum()`."""
    axes = [axis for tensor in tensors for axis in zip(tensor.shape, tensor.stride())]
    expanded = any(size > 1 and not stride for size, stride in axes)
    return expanded or len({tensor.data_ptr() for tensor in tensors}) < len(tensors)


def with_positions(sparse):
    # type: (Any) -> Any
    """A dense tensor that also tells where the entries of a sparse one are."""
    sparse = torch.detach(sparse)
    if sparse.numel() <= CHUNK:
        return sparse.to_dense()
    sparse = (sparse if sparse.is_sparse else sparse.to_sparse()).coalesce()
    # Indices are scaled to the values, so as not to widen the tolerance, and wrapped, so that a shift by one shows.
    values = flatten(sparse).double()
    positions = (sparse._indices().reshape(-1) % CHECKSUMS).double() / CHECKSUMS
    return torch.cat([values, positions * values.abs().mean()])


@or_none
def summarize(tensor):
    # type: (Any) -> Record
    """The shape, and a bounded list of numbers that stands for the values."""
    flat = flatten(tensor if tensor.layout == torch.strided else with_positions(tensor))
    count = flat.numel()
    if count <= WHOLE_TENSOR:
        numbers = flat.double().tolist()
    else:
        width = count // BLOCKS
        numbers = flat[:: count // SAMPLES | 1].double().tolist() + flat[width * BLOCKS :].double().tolist()
        for rows in flat[: width * BLOCKS].view(BLOCKS, width).split(max(1, CHUNK // width)):
            rows = rows.double()
            extremes = (rows.amin(1), rows.amax(1)) if hasattr(rows, "amin") else (rows.min(1)[0], rows.max(1)[0])
            for statistic in (rows.mean(1), rows.abs().mean(1)) + extremes:
                numbers += statistic.tolist()
    packed = struct.pack("<%dd" % len(numbers), *numbers)
    return {"shape": [int(size) for size in tensor.shape], "numbers": base64.b64encode(packed).decode("ascii")}
