"""Writes the headers that the extension includes: the fixed ones, and those made from the table of operations."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from gradfix.port.operations import OPERATIONS
from gradfix.port.sources import C_FILES

C_TYPES = {
    "Byte": "uint8_t", "Char": "int8_t", "Short": "int16_t", "Int": "int32_t", "Long": "int64_t", "Float": "float",
    "Double": "double",
}  # fmt: skip
_FLOATS = ("Float", "Double")
_TH_HEADERS = "TH THGeneral THTensor THStorage THBlas THLapack THMath THVector THRandom THTensorApply THTensorDimApply"
_THC_HEADERS = "THC THCGeneral THCTensor THCStorage THCBlas THCTensorMath THCTensorCopy THCTensorRandom THCStream"


def write_headers(folder: Path) -> None:
    files = {**C_FILES, "th_cpu_types.h": "\n".join(_types(False)), "th_cuda_types.h": "\n".join(_types(True))}
    groups = {name + "Type": [name] for name in C_TYPES}
    groups.update(AllTypes=list(C_TYPES), FloatTypes=list(_FLOATS), IntTypes=list(C_TYPES)[:5])
    for library, names in (("TH", _TH_HEADERS), ("THC", _THC_HEADERS)):
        (folder / library).mkdir(parents=True)
        files.update({f"{library}/{name}.h": f'#include "../{library.lower()}.h"' for name in names.split()})
        for group, members in groups.items():
            files[f"{library}/{library}Generate{group}.h"] = "\n".join(_expansions(library, members))
    for name, text in files.items():
        (folder / name).write_text(text + "\n", encoding="utf-8")


def _prefix(name: str, is_cuda: bool) -> str:
    return "Cuda" + name.replace("Float", "") if is_cuda else name


def _with_macros(macros: dict[str, object], *lines: str) -> Iterator[str]:
    yield from (f"#define {macro} {value}" for macro, value in macros.items())
    yield from lines
    yield from (f"#undef {macro}" for macro in macros)


def _expansions(library: str, names: list[str]) -> Iterator[str]:
    """Includes the extension's generic file once for each element type."""
    for name in names:
        wide = "int64_t" if name not in _FLOATS else "double" if library == "TH" else C_TYPES[name]
        macros: dict[str, object] = {"real": C_TYPES[name], "accreal": wide, "Real": name}
        macros.update({"CReal": _prefix(name, True), f"{library}_REAL_IS_{name.upper()}": ""})
        macros["THInf"] = {"Float": "FLT_MAX", "Double": "DBL_MAX"}.get(name, f"{C_TYPES[name][:-2].upper()}_MAX")
        yield from _with_macros(macros, f"#include {library}_GENERIC_FILE")
    yield f"#undef {library}_GENERIC_FILE"


def _types(is_cuda: bool) -> Iterator[str]:
    for name, element in {**C_TYPES, "Half": "uint16_t"}.items():
        own = "TH" + _prefix(name, is_cuda)
        yield f"typedef struct {own}Storage {{ TH_STORAGE_FIELDS({element}) }} {own}Storage;"
        yield f"typedef struct {own}Tensor {{ TH_TENSOR_FIELDS({own}Storage) }} {own}Tensor;"
    for name, element in C_TYPES.items():
        own = "TH" + _prefix(name, is_cuda)
        macros = {"TH_T": own + "Tensor", "TH_S": own + "Storage", "TH_REAL": element, "TH_NAME": name}
        yield from _with_macros({**macros, "TH_TYPE": "th_" + name, "TH_CUDA": int(is_cuda)}, '#include "generic.h"')
        yield from _copies(name, is_cuda)
        for operation in OPERATIONS:
            if operation.startswith("Tensor_") or not (is_cuda or operation == "Blas_dot"):
                yield _operation(own + operation, operation, name, is_cuda)
            elif is_cuda and name in _FLOATS:
                function = "THCudaBlas_" + "SD"[name == "Double"] + operation.partition("_")[2]
                yield _operation(function, operation, name, is_cuda)


def _copies(name: str, is_cuda: bool) -> Iterator[str]:
    """Each tensor knows its own type and device, so all the copies are one."""
    if not is_cuda:
        yield from (f"#define TH{name}Tensor_copy{other}(t, u) ((void)th_copy(t, u))" for other in C_TYPES)
        return
    on_gpu = ["Cuda", "AsyncCuda", *("Cuda" + other for other in C_TYPES)]
    for own, sources in ((name, on_gpu), (_prefix(name, True), [*on_gpu, *C_TYPES, "CPU", "AsyncCPU"])):
        yield from (f"#define TH{own}Tensor_copy{other}(state, t, u) ((void)th_copy(t, u))" for other in sources)


def _operation(function: str, operation: str, name: str, is_cuda: bool) -> str:
    letters, _, returned = OPERATIONS[operation][0].partition(":")
    own, longs, masks = (f"TH{_prefix(other, is_cuda)}Tensor *" for other in (name, "Long", "Byte"))
    types = {
        "r": own, "C": own, "t": own, "e": own, "A": own + "*", "I": longs, "l": longs, "M": masks, "m": masks,
        "z": "THLongStorage *", "g": "THGenerator *", "p": f"const {C_TYPES[name]} *", "s": "const char *",
        "v": C_TYPES[name], "a": "double" if name in _FLOATS else "int64_t", "i": "int64_t", "d": "double", "c": "char",
    }  # fmt: skip
    parameters, steps = ["THCState *state"] if is_cuda else [], []
    for number, letter in enumerate(letters, 1):
        if letter != "g" or not is_cuda:
            field = "number" if types[letter] in ("float", "double") else "whole"
            value = "pointer = (void *)" if types[letter].endswith("*") else f"{field} = "
            parameters.append(f"{types[letter]} th_{number}")
            steps.append(f"th_slots[{number}].{value}th_{number};")
    steps.append(f'th_run("{operation}", th_{name}, {int(is_cuda)}, th_slots);')
    result = "int" if returned == "i" else types.get(returned, "void")
    if returned:
        steps.append(f"return th_slots[0].{'number' if result in ('float', 'double') else 'whole'};")
    body = f"th_slot th_slots[{max(len(letters) + 1, 5)}] = {{{{0}}}}; {' '.join(steps)}"
    return f"static inline {result} {function}({', '.join(parameters)}) {{ {body} }}"
