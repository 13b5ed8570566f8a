"""Turns the values of a call into what C takes, and brings back what C did to them."""

from __future__ import annotations

import ctypes
import dis
import gc
import linecache
import operator
import warnings
from collections.abc import Sequence
from types import CodeType
from typing import Any, NamedTuple

import torch

from gradfix.port.memory import DTYPES, Memory, Slot, Storage, Tensor

_POINTEES: dict[str, Any] = {
    "int": ctypes.c_int, "long": ctypes.c_long, "int64_t": ctypes.c_int64, "float": ctypes.c_float,
    "double": ctypes.c_double,
}  # fmt: skip
_MEND = "make it contiguous first"


class Passed(NamedTuple):
    """A tensor argument. If it is not contiguous, C works on `dense`, and `as_given` shows what C changed there."""

    number: int
    value: Any
    dense: Any
    as_given: Any
    struct: Tensor
    geometry: tuple[Any, ...]


class Arguments:
    """The values of one call. C often ignores strides, so it gets contiguous tensors, which are copied back."""

    def __init__(self, name: str, memory: Memory) -> None:
        self.name, self.memory = name, memory
        self.devices: set[Any] = set()
        self._tensors: dict[object, Passed] = {}
        self._storages: dict[tuple[int, int], Storage] = {}
        self._kept: list[Any] = []
        self._number = 0

    def add(self, slot: Slot, kind: str, wanted: tuple[int, bool, str] | None, value: Any) -> None:
        self._number += 1
        if kind == "number":
            value = value.item() if hasattr(value, "item") else value
            if isinstance(value, float):
                slot.number, slot.is_number = value, 1
            else:
                whole = ord(value) if isinstance(value, bytes) else operator.index(value)
                # Beyond 64 bits only a floating parameter can take it.
                slot.whole, slot.number, slot.is_number = whole, whole, not -(2**63) <= whole < 2**64
        elif value is None:
            slot.pointer = None
        elif wanted:
            slot.pointer = self._typed(kind, *wanted, value)
        elif kind == "void*" and torch.is_tensor(value):
            slot.pointer = self._tensor(value, DTYPES.index(value.dtype))
        elif isinstance(value, int):
            slot.pointer = value
        else:
            if isinstance(value, (list, tuple)) and kind[:-1] in _POINTEES:
                items, value = list(value), (_POINTEES[kind[:-1]] * len(value))(*value)
                if kind not in ("float*", "double*") and list(value) != items:
                    raise TypeError(f"an item does not fit in {kind[:-1]}")
            self._kept.append(value.encode() if isinstance(value, str) else value)
            try:
                slot.pointer = ctypes.cast(self._kept[-1], ctypes.c_void_p).value
            except ctypes.ArgumentError:
                raise TypeError(f"expected {kind}, not {type(value).__name__}") from None

    def _typed(self, kind: str, element: int, is_cuda: bool, form: str, value: Any) -> int:
        dtype, device = DTYPES[element], "cuda" if is_cuda else "cpu"
        if not (torch.is_tensor(value) if form == "Tensor" else isinstance(value, torch.TypedStorage)):
            raise TypeError(f"expected {kind[:-1]}, not {type(value).__name__}")
        # Comparisons gave bytes when the C was written.
        if (torch.uint8 if value.dtype == torch.bool else value.dtype) != dtype or value.device.type != device:
            raise TypeError(f"expected {kind[:-1]} ({dtype} on {device}), not {value.dtype} on {value.device}")
        return self._tensor(value, element) if form == "Tensor" else self._storage(value.untyped(), element)

    def _storage(self, owner: Any, element: int) -> int:
        if (key := (owner._cdata, element)) not in self._storages:
            self._storages[key] = self.memory.new_storage(element, owner)
            self.devices.update([owner.device] if owner.device.type == "cuda" else [])
        return ctypes.addressof(self._storages[key])

    def _tensor(self, value: Any, element: int) -> int:
        # Two equal views need one copy, so that C can work in place.
        key = id(value) if value.is_contiguous() else _place(value)
        if key not in self._tensors:
            dense = value.contiguous()
            storage = self._storage(dense.untyped_storage(), element)
            struct = Tensor.from_address(self.memory.library.th_new(element, dense.is_cuda))
            struct.storage, struct.storageOffset = storage, dense.storage_offset()
            Storage.from_address(storage).refcount += 1
            struct.lay_out(dense.shape)
            as_given = None if dense is value else dense.clone()
            self._tensors[key] = Passed(self._number, value, dense, as_given, struct, struct.geometry())
        return ctypes.addressof(self._tensors[key].struct)

    def _copies(self) -> list[Passed]:
        return [passed for passed in self._tensors.values() if passed.as_given is not None]

    def refuse_strides(self, values: Sequence[Any], caller: CodeType) -> None:
        """The strides that the caller looked up are not those of a copy."""
        if "stride" not in caller.co_names:
            return
        items = [item for value in values for item in (value if isinstance(value, (list, tuple)) else [value])]
        numbers = {item for item in items if isinstance(item, int)}
        for passed in self._copies():
            if numbers & (set(passed.value.stride()) - set(passed.dense.stride())) and _calls_stride(caller):
                raise RuntimeError(self._about(passed, f"so the strides that are passed with it do not fit; {_MEND}"))

    def _copy_back(self, returned: Tensor | None) -> None:
        moved = {passed.number for passed in self._tensors.values() if passed.struct.geometry() != passed.geometry}
        seen = [passed.struct for passed in self._tensors.values() if passed.number in moved]
        seen += [returned] if returned else []
        for passed in self._copies():
            if not _same_bits(passed.value, passed.as_given):
                raise RuntimeError(self._about(passed, f"but C wrote to memory that it overlaps; {_MEND}"))
            is_alone = passed.number in moved and _users(passed.value) == 1
            is_viewed = any(struct.storage == passed.geometry[0] for struct in seen)
            if is_viewed and not is_alone and not _is_expanded(passed.value):
                message = f"so the view that C made of it does not share its memory; {_MEND}"
                warnings.warn(self._about(passed, message), RuntimeWarning, stacklevel=4)
            if _same_bits(passed.dense, passed.as_given):
                continue
            if not _is_expanded(passed.value):
                self._write(passed)
            # A gradient is expanded only to save memory, so it may take the copy's.
            elif passed.number in moved or torch._C._current_graph_task_id() >= 0:
                moved.add(passed.number)
            else:
                raise RuntimeError(self._about(passed, f"but C wrote to it, and its elements share memory; {_MEND}"))
        for passed in self._tensors.values():
            if passed.value.dtype == torch.bool and (self.memory.view(passed.struct) > 1).any():
                raise TypeError(f"{self.name} wrote a number above 1 into a bool tensor; pass a uint8 tensor")
        # All are found first, since a tensor that has moved is no longer seen to be another's twin.
        for passed, twins in [(one, _twins(one.value)) for one in self._tensors.values() if one.number in moved]:
            now = self.memory.lasting(passed.struct).view(passed.value.dtype)
            for twin in twins:
                twin.data = now

    def _write(self, passed: Passed) -> None:
        for other in self._tensors.values():
            if other is not passed and _overlap(passed.value, other.value):
                raise RuntimeError(self._about(passed, f"but C wrote to it, and it overlaps argument {other.number}"))
        passed.value.data.copy_(passed.dense)
        if not _same_bits(passed.value, passed.dense):
            raise RuntimeError(self._about(passed, f"but C wrote to it, and its elements share memory; {_MEND}"))

    def _about(self, passed: Passed, rest: str) -> str:
        return f"argument {passed.number} of {self.name} is not contiguous and was copied, {rest}"

    def finish(self, slot: Slot, kind: str, wanted: tuple[int, bool, str] | None) -> Any:
        """Updates the arguments, and gives the result."""
        given = next((one for one in self._tensors.values() if ctypes.addressof(one.struct) == slot.pointer), None)
        made = Tensor.from_address(slot.pointer) if slot.pointer and wanted and wanted[2] == "Tensor" else None
        self._copy_back(None if given else made)
        if kind == "number":
            return slot.number if slot.is_number == 1 else slot.whole % 2**64 if slot.is_number else slot.whole
        if not made:
            return ctypes.string_at(slot.pointer) if slot.pointer and kind == "char*" else slot.pointer
        if given:
            given.struct.refcount = max(given.struct.refcount - 1, 1)
            return given.value
        value = self.memory.lasting(made)
        self.memory.library.th_free(slot.pointer)
        return value

    def close(self) -> None:
        for passed in self._tensors.values():
            self.memory.library.th_free(ctypes.addressof(passed.struct))
        for storage in self._storages.values():
            self.memory.library.th_free_storage(ctypes.addressof(storage))


def _calls_stride(code: CodeType) -> bool:
    """Unlike the many that only read the `stride` of a convolution."""
    return any(".stride(" in linecache.getline(code.co_filename, line or 0) for _, line in dis.findlinestarts(code))


def _place(tensor: Any) -> tuple[Any, ...]:
    return tensor.untyped_storage()._cdata, tensor.storage_offset(), tensor.shape, tensor.stride(), tensor.dtype


def _users(tensor: Any) -> int:
    """How many tensors share its storage, itself included."""
    storage = tensor.untyped_storage()
    return int(torch._C._storage_Use_Count(storage._cdata)) - 1


def _is_expanded(tensor: Any) -> bool:
    return any(size > 1 and not tensor.stride(axis) for axis, size in enumerate(tensor.shape))


def _same_bits(first: Any, second: Any) -> bool:
    """Unlike `torch.equal`, this holds for NaN."""
    whole = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}[first.element_size()]
    return bool(torch.equal(first.view(whole), second.view(whole)))


def _overlap(first: Any, second: Any) -> bool:
    """Whether they have an element in common. Two columns of a matrix do not."""
    if first.untyped_storage()._cdata != second.untyped_storage()._cdata:
        return False
    marks = torch.zeros(first.untyped_storage().nbytes() // first.element_size(), dtype=torch.bool, device=first.device)
    marks.as_strided(first.shape, first.stride(), first.storage_offset()).fill_(True)
    is_alike = first.element_size() == second.element_size()
    return not is_alike or bool(marks.as_strided(second.shape, second.stride(), second.storage_offset()).any())


def _twins(value: Any) -> list[Any]:
    """The tensors that were one tensor in old PyTorch: `x`, `x.data`, `x.detach()` and `Variable(x)`.

    Nothing leads from `x.data` to `x`, so they are sought among the live objects, if the storage has other users.
    """
    place, sharing = _place(value), {id(value): value}
    for generation in range(3) if value._base is None else ():
        if len(sharing) >= _users(value):
            break
        for other in gc.get_objects(generation):
            is_tensor = issubclass(type(other), torch.Tensor)  # `isinstance` would wake lazy proxies.
            if is_tensor and torch._C._has_storage(other) and other.untyped_storage()._cdata == place[0]:
                sharing[id(other)] = other
    twins = {key: other for key, other in sharing.items() if other._base is not value and _place(other) == place}
    if any(id(twin._base) in twins for twin in twins.values()):
        raise RuntimeError("C resized `x.data`, and `x` cannot be told from a view of it; pass `x` itself")
    return list(twins.values())
