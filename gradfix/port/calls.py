"""Calls from Python into a built extension, and from the extension back to torch."""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from gradfix.port.arguments import Arguments
from gradfix.port.memory import DTYPES, Memory, Slot, Storage, Tensor
from gradfix.port.operations import OPERATIONS, pointer_to

TYPE_NAMES = ("Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Half")
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_int, ctypes.c_int, ctypes.POINTER(Slot))


class FatalError(RuntimeError, torch.FatalError):  # type: ignore[misc]
    """The C code called `THError`, or a check in it failed."""


def load(path: str, functions: dict[str, Sequence[str]], constants: Sequence[str]) -> dict[str, Any]:
    """What a built package exports. Each function has the kinds of its result and parameters."""
    if not os.path.exists(path):
        raise ImportError(f"{path} is not built; run the build script of this extension")
    # A package may be imported under two names, but its library is loaded once and calls back to one place.
    loaded, opened = vars(torch).setdefault("_ffi_port_libraries", {}), ctypes.CDLL(path)
    if opened._handle not in loaded:
        loaded[opened._handle] = Library(opened)
    library = loaded[opened._handle]
    exported = {name: library.function(name, kinds) for name, kinds in functions.items()}
    return {**exported, **{name: library.function(name, ["number"])() for name in constants}}


def th_type(kind: str) -> tuple[int, bool, str] | None:
    """For `THCudaLongTensor*`: the element type, that it is on the GPU, and "Tensor"."""
    found = re.fullmatch(r"TH(Cuda)?(\w*)(Tensor|Storage)\*", kind)
    if not found or (found[2] not in TYPE_NAMES and not (found[1] and not found[2])):
        return None
    return TYPE_NAMES.index(found[2] or "Float"), bool(found[1]), found[3]


class Library:
    def __init__(self, library: ctypes.CDLL) -> None:
        self.library = library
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
            slots, arguments = (Slot * len(kinds))(), Arguments(name, self.memory)
            self.memory.refresh()
            with contextlib.closing(arguments), torch.no_grad():
                for number, value in enumerate(values, 1):
                    try:
                        arguments.add(slots[number], kinds[number], types[number], value)
                    except TypeError as error:
                        raise TypeError(f"argument {number} of {name}: {error}") from None
                arguments.refuse_strides(values, sys._getframe(1).f_code)
                with _on_device(name, arguments.devices):
                    self._enter(name, entry, slots)
                return arguments.finish(slots[0], result, types[0])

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
            memory.release(slots[1].whole)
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
        results: list[tuple[Tensor, bool]] = []
        operands: list[Any] = []
        for number, letter in enumerate(letters, 1):
            slot = slots[number]
            if letter in "rCIMtelm" and not slot.pointer:
                raise ValueError(f"argument {number} is NULL")
            if letter in "rCIM":
                results.append((Tensor.from_address(slot.pointer), letter == "C"))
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
        with torch.autocast("cuda" if is_cuda else "cpu", enabled=False):
            values = body(*operands)
        for number, (result, by_columns) in enumerate(results):
            self.memory.store(result, values[number] if len(results) > 1 else values, by_columns)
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
