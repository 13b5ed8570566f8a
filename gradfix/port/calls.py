"""Calls from Python into a built extension, and from the extension back to torch."""

from __future__ import annotations

import contextlib
import ctypes
import operator
import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from gradfix.port.memory import DTYPES, Memory, Slot, Storage, Tensor
from gradfix.port.operations import OPERATIONS, pointer_to

TYPE_NAMES = ("Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Half")
_POINTEES: dict[str, Any] = {
    "int": ctypes.c_int, "long": ctypes.c_long, "int64_t": ctypes.c_int64, "float": ctypes.c_float,
    "double": ctypes.c_double,
}  # fmt: skip
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_int, ctypes.c_int, ctypes.POINTER(Slot))


class FatalError(RuntimeError, torch.FatalError):  # type: ignore[misc]
    """The C code called `THError`, or a check in it failed."""


def load(path: str, functions: dict[str, Sequence[str]], constants: Sequence[str]) -> dict[str, Any]:
    """What a built package exports. Each function has the kinds of its result and parameters."""
    if not os.path.exists(path):
        raise ImportError(f"{path} is not built; run the build script of this extension")
    library = Library(path)
    exported = {name: library.function(name, kinds) for name, kinds in functions.items()}
    return {**exported, **{name: library.function(name, ["number"])() for name in constants}}


def th_type(kind: str) -> tuple[int, bool, str] | None:
    """For `THCudaLongTensor*`: the element type, that it is on the GPU, and "Tensor"."""
    found = re.fullmatch(r"TH(Cuda)?(\w*)(Tensor|Storage)\*", kind)
    if not found or (found[2] not in TYPE_NAMES and not (found[1] and not found[2])):
        return None
    return TYPE_NAMES.index(found[2] or "Float"), bool(found[1]), found[3]


class Library:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.th_enter.restype = ctypes.c_char_p
        self.memory = Memory(self.library)
        self._thread = threading.local()
        self._callback = _CALLBACK(self._answer)
        ctypes.c_void_p.in_dll(self.library, "th_python").value = ctypes.cast(self._callback, ctypes.c_void_p).value

    def function(self, name: str, kinds: Sequence[str]) -> Callable[..., Any]:
        entry, (result, *parameters) = self.library["th_entry_" + name], kinds
        types = [th_type(kind) for kind in kinds]

        def call(*values: Any) -> Any:
            if len(values) != len(parameters):
                raise TypeError(f"{name} takes {len(parameters)} arguments, not {len(values)}")
            slots, arguments = (Slot * len(kinds))(), Arguments(self.memory)
            with contextlib.closing(arguments), torch.no_grad():
                for number, value in enumerate(values, 1):
                    try:
                        arguments.add(slots[number], kinds[number], types[number], value)
                    except TypeError as error:
                        raise TypeError(f"argument {number} of {name}: {error}") from None
                with _on_device(name, arguments.devices):
                    self._enter(name, entry, slots)
                arguments.copy_back()
                return arguments.result(slots[0], result, types[0])

        call.__name__ = call.__qualname__ = name
        return call

    def _enter(self, name: str, entry: Any, slots: Any) -> None:
        if (message := self.library.th_enter(entry, slots)) is None:
            return
        text, cause = message.decode(errors="replace"), vars(self._thread).pop("error", None)
        if cause and not isinstance(cause, Exception):
            raise cause
        kind = TypeError if text.startswith("argument ") and slots[0].is_number < 0 else FatalError
        raise kind(f"{name}: {text}: {cause}" if cause else f"{name}: {text}") from cause

    def _answer(self, operation: bytes, kind: int, is_cuda: int, slots: Any) -> int:
        try:
            name = operation.decode()
            result = (self._operate if name in OPERATIONS else self._serve)(name, DTYPES[kind], bool(is_cuda), slots)
            if isinstance(result, float):
                slots[0].number = result
            elif result is not None:
                slots[0].whole = slots[0].number = int(result)
        except BaseException as error:  # It cannot pass through C, so the caller raises it.
            self._thread.error = error
            return 1
        return 0

    def _serve(self, name: str, dtype: Any, is_cuda: bool, slots: Any) -> Any:
        memory = self.memory
        if name == "release":
            del memory.owners[slots[1].whole]
        elif name == "grow":
            memory.grow(Storage.from_address(slots[1].pointer), slots[2].whole)
        elif name == "allocate":
            memory.adopt(Storage.from_address(slots[1].pointer), torch.UntypedStorage(device="cuda"))
        elif name == "assign":
            target, source = (memory.view(Tensor.from_address(slots[number].pointer)) for number in (1, 2))
            target.copy_(source.reshape(target.shape).clone())
        elif name == "peek":
            return pointer_to(slots[1].pointer, dtype, is_cuda)((1,), (1,)).item()
        elif name == "poke":
            value = slots[2].number if dtype.is_floating_point else slots[2].whole
            pointer_to(slots[1].pointer, dtype, is_cuda)((1,), (1,)).fill_(value)
        else:
            return torch.cuda.current_stream().cuda_stream if name == "stream" else torch.cuda.current_blas_handle()
        return None

    def _operate(self, name: str, dtype: Any, is_cuda: bool, slots: Any) -> Any:
        signature, body = OPERATIONS[name]
        letters, _, returned = signature.partition(":")
        results: list[Tensor] = []
        operands: list[Any] = []
        for number, letter in enumerate(letters, 1):
            slot = slots[number]
            if letter in "rIMtelm" and not slot.pointer:
                raise ValueError(f"argument {number} is NULL")
            if letter in "rIM":
                results.append(Tensor.from_address(slot.pointer))
            elif letter in "telm":
                tensor = self.memory.view(Tensor.from_address(slot.pointer))
                if letter == "e":
                    tensor = tensor.reshape(next(first for first in operands if torch.is_tensor(first)).shape)
                operands.append(tensor != 0 if letter == "m" else tensor)
            elif letter == "A":
                addresses = (ctypes.c_void_p * slots[number + 1].whole).from_address(slot.pointer)
                operands.append([self.memory.view(Tensor.from_address(address)) for address in addresses])
            elif letter != "g":
                operands.append(_plain_operand(letter, slot, dtype, is_cuda))
        values = body(*operands)
        for number, result in enumerate(results):
            self.memory.store(result, values[number] if len(results) > 1 else values)
        return (values.item() if torch.is_tensor(values) else values) if returned else None


def _plain_operand(letter: str, slot: Slot, dtype: Any, is_cuda: bool) -> Any:
    if letter == "p":
        return pointer_to(slot.pointer, dtype, is_cuda)
    if letter == "z":
        sizes = Storage.from_address(slot.pointer)
        return list((ctypes.c_int64 * sizes.size).from_address(sizes.data)) if sizes.size else [0]
    if letter in "cs":
        return chr(slot.whole) if letter == "c" else ctypes.string_at(slot.pointer).decode()
    return slot.number if letter == "d" or (letter in "va" and dtype.is_floating_point) else slot.whole


@contextlib.contextmanager
def _on_device(name: str, devices: set[Any]) -> Iterator[None]:
    """Many kernels name no stream and so take the default one, which is put in order with the current one."""
    if len(devices) > 1:
        raise TypeError(f"{name} got tensors on different GPUs: {', '.join(sorted(map(str, devices)))}")
    if not devices:
        yield
        return
    with torch.cuda.device(*devices):
        current, default = torch.cuda.current_stream(), torch.cuda.default_stream()
        if current != default:
            default.wait_stream(current)
        yield
        if current != default:
            current.wait_stream(default)


class Arguments:
    """The values of one call. C often ignores strides, so it gets contiguous tensors, which are copied back."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.devices: set[Any] = set()
        self._tensors: dict[int, tuple[Any, Any, Tensor, tuple[Any, ...]]] = {}
        self._storages: dict[tuple[int, int], Storage] = {}
        self._kept: list[Any] = []

    def add(self, slot: Slot, kind: str, wanted: tuple[int, bool, str] | None, value: Any) -> None:
        if kind == "number":
            value = value.item() if hasattr(value, "item") else value
            if isinstance(value, float):
                slot.number, slot.is_number = value, 1
            else:
                slot.whole = ord(value) if isinstance(value, bytes) else operator.index(value)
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
                value = (_POINTEES[kind[:-1]] * len(value))(*value)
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
        if id(value) not in self._tensors:
            dense = value.contiguous()
            storage = self._storage(dense.untyped_storage(), element)
            tensor = Tensor.from_address(self.memory.library.th_new(element, dense.is_cuda))
            tensor.storage, tensor.storageOffset = storage, dense.storage_offset()
            Storage.from_address(storage).refcount += 1
            tensor.lay_out(dense.shape)
            # Only what C changed is copied back, since arguments may overlap.
            self._tensors[id(value)] = value, None if dense is value else dense.clone(), tensor, tensor.geometry()
        return ctypes.addressof(self._tensors[id(value)][2])

    def copy_back(self) -> None:
        for value, as_given, tensor, geometry in self._tensors.values():
            is_reshaped = tensor.geometry() != geometry
            if as_given is None and not is_reshaped and value.dtype != torch.bool:
                continue
            now = self.memory.lasting(tensor)
            if value.dtype == torch.bool and now.numel() and now.max() > 1:
                raise TypeError("C wrote a number above 1 into a bool tensor; pass a uint8 tensor")
            now = now.view(value.dtype)
            # An expanded tensor has no room for different numbers, so it takes the copy's memory.
            is_expanded = any(size > 1 and not value.stride(axis) for axis, size in enumerate(value.shape))
            if is_reshaped:
                if as_given is not None and tensor.storage == geometry[0] and not is_expanded:
                    now = value.data.resize_(now.shape).copy_(now)
                value.data = now
            elif as_given is not None and not torch.equal(now.view(torch.uint8), as_given.view(torch.uint8)):
                if is_expanded:
                    value.data = now
                else:
                    value.data.copy_(now)

    def result(self, slot: Slot, kind: str, wanted: tuple[int, bool, str] | None) -> Any:
        if kind == "number":
            return slot.number if slot.is_number else slot.whole
        if not slot.pointer or not wanted or wanted[2] != "Tensor":
            return ctypes.string_at(slot.pointer) if slot.pointer and kind == "char*" else slot.pointer
        for value, _, tensor, _ in self._tensors.values():
            if ctypes.addressof(tensor) == slot.pointer:
                tensor.refcount = max(tensor.refcount - 1, 1)
                return value
        value = self.memory.lasting(Tensor.from_address(slot.pointer))
        self.memory.library.th_free(slot.pointer)
        return value

    def close(self) -> None:
        for _, _, tensor, _ in self._tensors.values():
            self.memory.library.th_free(ctypes.addressof(tensor))
        for storage in self._storages.values():
            self.memory.library.th_free_storage(ctypes.addressof(storage))
