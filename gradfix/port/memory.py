"""The structs of th.h, and the torch tensors that share their memory."""

from __future__ import annotations

import ctypes
import itertools
import threading
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch

# In the order of the enum in th.h.
DTYPES = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64, torch.float32, torch.float64, torch.float16)
MOST_DIMENSIONS = 16


class Storage(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p), ("size", ctypes.c_ssize_t), ("refcount", ctypes.c_int), ("type", ctypes.c_int),
        ("device", ctypes.c_int), ("owner", ctypes.c_int64),
    )  # fmt: skip


class Tensor(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_int64 * MOST_DIMENSIONS), ("stride", ctypes.c_int64 * MOST_DIMENSIONS),
        ("nDimension", ctypes.c_int), ("storage", ctypes.c_void_p), ("storageOffset", ctypes.c_ssize_t),
        ("refcount", ctypes.c_int), ("type", ctypes.c_int), ("is_cuda", ctypes.c_int),
    )  # fmt: skip

    def geometry(self) -> tuple[Any, ...]:
        return self.storage, self.storageOffset, self.size[: self.nDimension], self.stride[: self.nDimension]

    def lay_out(self, shape: Sequence[int]) -> None:
        """Row by row. In TH an empty tensor has no dimensions, and a single number has one."""
        shape = tuple(shape) or (1,)
        if len(shape) > MOST_DIMENSIONS:
            raise ValueError(f"a tensor may have at most {MOST_DIMENSIONS} dimensions")
        step = 1
        for dimension in reversed(range(len(shape))):
            self.size[dimension], self.stride[dimension] = shape[dimension], step
            step *= shape[dimension]
        self.nDimension = len(shape) if step else 0


class Slot(ctypes.Structure):
    _fields_ = (
        ("whole", ctypes.c_int64), ("number", ctypes.c_double), ("pointer", ctypes.c_void_p),
        ("is_number", ctypes.c_int),
    )  # fmt: skip


def tensor_at(address: int, size: Sequence[int], stride: Sequence[int], dtype: Any, is_cuda: bool) -> Any:
    """A tensor over memory that someone else owns."""
    if 0 in size:
        return torch.empty(size, dtype=dtype, device="cuda" if is_cuda else "cpu")
    length = (1 + sum((count - 1) * stride[axis] for axis, count in enumerate(size))) * dtype.itemsize
    if is_cuda:
        interface = {"shape": (length,), "typestr": "|u1", "data": (address, False), "version": 2}
        flat = torch.as_tensor(SimpleNamespace(__cuda_array_interface__=interface)).view(dtype)
    else:
        flat = torch.frombuffer((ctypes.c_char * length).from_address(address), dtype=dtype)
    return flat.as_strided(size, stride)


class Memory:
    """One library's storages. A torch storage lives here for as long as C holds it."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self.library = library
        self.owners: dict[int, tuple[Storage, Any]] = {}
        # By torch storage, the numbers of the structs that must follow if Python resizes it.
        self._followers: dict[int, dict[int, None]] = {}
        self._lock = threading.RLock()
        self._numbers = itertools.count(1)
        library.th_new.restype = library.th_blank_storage.restype = ctypes.c_void_p
        library.th_free.argtypes = library.th_free_storage.argtypes = [ctypes.c_void_p]
        library.th_reallocate.argtypes = [ctypes.c_void_p, ctypes.c_ssize_t]

    def new_storage(self, kind: int, owner: Any) -> Storage:
        storage = Storage.from_address(self.library.th_blank_storage(kind))
        if owner is not None:
            self.adopt(storage, owner)
        return storage

    def adopt(self, storage: Storage, owner: Any) -> None:
        storage.owner = storage.owner or next(self._numbers)
        with self._lock:
            self.owners[storage.owner] = storage, owner
            self._followers.setdefault(owner._cdata, {})[storage.owner] = None
        storage.data, storage.size = owner.data_ptr(), owner.nbytes() // DTYPES[storage.type].itemsize
        storage.device = owner.device.index if owner.device.type == "cuda" else -1

    def release(self, number: int) -> None:
        with self._lock:
            self._followers.get(self.owners.pop(number)[1]._cdata, {}).pop(number, None)

    def refresh(self) -> None:
        """What C has kept from an earlier call may have been resized since, and so have moved."""
        with self._lock:
            for key, numbers in list(self._followers.items()):
                if numbers:
                    oldest, owner = self.owners[next(iter(numbers))]
                    known = oldest.data or 0, oldest.size * DTYPES[oldest.type].itemsize
                    if known != (owner.data_ptr(), owner.nbytes()):
                        for number in list(numbers):
                            self.adopt(*self.owners[number])
                # Much C leaks what it retains, and that must not slow later calls.
                if not numbers or torch._C._storage_Use_Count(key) == 1:
                    del self._followers[key]

    def grow(self, storage: Storage, size: int) -> None:
        """In place, so that every view follows, in C and in Python."""
        if storage.owner > 0:
            _, owner = self.owners[storage.owner]
            owner.resize_(size * DTYPES[storage.type].itemsize)
            self.adopt(storage, owner)
            self.refresh()
        elif not self.library.th_reallocate(ctypes.addressof(storage), size):
            raise MemoryError(f"cannot resize a storage to {size} elements")

    def view(self, tensor: Tensor) -> Any:
        address, offset, size, stride = tensor.geometry()
        dtype = DTYPES[tensor.type]
        if not size:
            return tensor_at(0, (0,), (1,), dtype, tensor.is_cuda)
        storage = Storage.from_address(address)
        if storage.owner <= 0:
            return tensor_at(storage.data + offset * dtype.itemsize, size, stride, dtype, tensor.is_cuda)
        _, owner = self.owners[storage.owner]
        return torch.empty(0, dtype=dtype, device=owner.device).set_(owner, offset, size, stride)

    def lasting(self, tensor: Tensor) -> Any:
        """A tensor that stays valid when C frees its own."""
        is_torchs = tensor.nDimension and Storage.from_address(tensor.storage).owner > 0
        return self.view(tensor) if is_torchs else self.view(tensor).clone()

    def store(self, tensor: Tensor, value: Any, by_columns: bool) -> None:
        """Gives a result to C, which may have passed the same memory as an operand."""
        value = torch.atleast_1d(value).clone()
        if by_columns or tensor.size[: tensor.nDimension] != list(value.shape):
            tensor.lay_out(value.shape)
            if by_columns and value.dim() == 2:
                tensor.stride[:2] = 1, len(value)
            if not tensor.storage:
                owner = torch.UntypedStorage(device="cuda") if tensor.is_cuda else None
                tensor.storage = ctypes.addressof(self.new_storage(tensor.type, owner))
            storage, needed = Storage.from_address(tensor.storage), tensor.storageOffset + value.numel()
            if needed > storage.size:
                self.grow(storage, needed)
        if value.numel():
            self.view(tensor).copy_(value)
