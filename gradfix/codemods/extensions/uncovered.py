"""Finds the parts of TH that an extension uses and the port lacks."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from gradfix.analysis.syntax import Module
from gradfix.codemods.extensions.port import is_build_script, is_name_taken, port_path, port_text
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.source.discovery import PORT

_SUFFIXES = (".c", ".cc", ".cpp", ".cu", ".h", ".hpp", ".cuh")
_ELEMENTS = "(?:Byte|Char|Short|Int|Long|Float|Double)"
_NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|^#\s*if\s+0\b.*?^#\s*(?:endif|else)', re.S | re.M)
_CALL = re.compile(
    r"\b(?:(THC?(?:Tensor|Storage|Blas|Vector|Lapack)_)\(\s*(\w+)\s*\)|(TH(?:C?[A-Z][a-z]|C?_|NN)\w*)\s*\()"
)
_OWN = re.compile(r"#\s*define\s+(\w+)|^\w[\w \t*]*[ \t*](TH\w+(?:\(\w+\))?)\s*\([^;{}]*\)\s*\{", re.M)
_FAMILY = re.compile(rf"TH(?:C|Cuda)?{_ELEMENTS}?(Tensor|Storage|Blas|Vector)_\(?(\w+)\)?")


@rule("GF296", "uncovered-th-function", triggers=["create_extension"])
def uncovered_th_function(module: Module) -> Iterator[Diagnostic]:
    """A C extension uses a part of TH that `torch_ffi_port.py` does not have.

    The build would stop with the same name. Add a row for the function to the project's copy of that module, or change
    the C; [C extensions](extensions.md#adding-a-function) shows how. The sources that the script names are read, with
    the files that they include. What they define themselves is left alone.

    Given `blur.c`:

    ```c
    #include <TH/TH.h>

    void blur(THFloatTensor *out, THFloatTensor *image, THFloatTensor *kernel)
    {
        THFloatTensor_conv2Dmul(out, 0, 1, image, kernel, 1, 1, "V", "X");
    }
    ```

    Example:

    ```python
    from torch_ffi_port import create_extension

    create_extension("_ext.blur", headers=["blur.h"], sources=["blur.c"]).build()
    ```
    """
    if not is_build_script(module) or is_name_taken(module):
        return
    port = port_path(module)
    covered = _covered(port.read_text(encoding="utf-8", errors="replace") if port.is_file() else port_text())
    sources = _sources(module)
    codes = {path: _NOT_CODE.sub(lambda text: "\n" * text[0].count("\n"), text) for path, text in sources.items()}
    covered |= {macro or function for code in codes.values() for macro, function in _OWN.findall(code)}
    places: dict[str, str] = {}
    for path, code in codes.items():
        calls = [(found[3] or f"{found[1]}({found[2]})", found.start()) for found in _CALL.finditer(code)]
        headers = re.finditer(r"^\s*#\s*include\s*<(?:THC?/)?((?:TH|ATen/)[\w/]*)\.\w+>", code, re.M)
        for name, start in [*calls, *((found[1], found.end()) for found in headers)]:
            if name not in covered and _family_name(name) not in covered:
                line = code.count("\n", 0, start) + 1
                places.setdefault(name, f"{path.relative_to(module.path.parent).as_posix()}:{line}")
    at = next(iter(module.mentions("create_extension")), module.tree.body[0])
    for name, place in places.items():
        yield Diagnostic(at, f"{place} uses `{name}`, which `{PORT}.py` does not cover; add it there, or change the C.")


@lru_cache(maxsize=1)
def _covered(port: str) -> frozenset[str]:
    """Names in full, and as `Tensor_add` those that every element type has."""
    names = set(re.findall(r"\bTH\w*", port))
    for letter, family in {"T": "Tensor", "S": "Storage", "B": "Blas", "V": "Vector"}.items():
        names.update(f"{family}_{name}" for name in re.findall(rf"\b{letter}_\((\w+)\)", port))
    for family, row in re.findall(r"""^(tensor|blas)_row\(\s*["']([\w ]+)""", port, re.M):
        names.update(f"{family.title()}_{name}" for name in row.split())
    return frozenset(names)


def _family_name(name: str) -> str:
    if re.fullmatch(rf"THC?Generate(?:{_ELEMENTS}Type|(?:All|Float|Int)Types)", name):
        return "TH"
    if not (found := _FAMILY.fullmatch(re.sub(r"^THCudaBlas_[SD](?=gem|ger|dot)", "THBlas_", name))):
        return name
    # The port writes these in loops.
    if found[1] == "Tensor" and re.fullmatch(rf"copy(?:Async)?(?:CPU|Cuda)?{_ELEMENTS}?", found[2]):
        return "Tensor_copy"
    return f"{found[1]}_{found[2]}"


def _sources(module: Module) -> dict[Path, str]:
    """The files that the script names, and what they include. If it makes the names up, all that use TH."""
    files = sorted(path for path in module.path.parent.rglob("*.[ch]*") if path.suffix in _SUFFIXES and path.is_file())
    strings = [node.value for node in module.nodes(ast.Constant) if isinstance(node.value, str)]
    stems = {Path(text).name.partition(".")[0] for text in strings if text.endswith((*_SUFFIXES, ".o", ".so"))}
    is_made_up = not stems or any(not re.fullmatch(r"[\w-]+", stem) for stem in stems)
    waiting = [path for path in files if is_made_up or path.stem in stems]
    found: dict[Path, str] = {}
    for path in waiting:
        if path not in found:
            found[path] = path.read_text(encoding="utf-8-sig", errors="replace")
            included = re.findall(r'#\s*include\s*"(?:[^"]*/)?([^"]+)"', found[path])
            waiting += [other for other in files if other.name in included]
    return found
