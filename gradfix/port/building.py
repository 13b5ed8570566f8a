"""`create_extension`, with the arguments that it had in `torch.utils.ffi`."""

from __future__ import annotations

import os
import pprint
import re
import runpy
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gradfix.port.entries import ENTRY_MACROS, constant_entry, constants_in, declarations_in, function_entry, own_text
from gradfix.port.headers import write_headers
from gradfix.port.tools import CUDA_LIBRARIES, BuildError, Toolkit, compiler, defined_twice, run, symbols

# What compilers allowed when the code was written.
_LENIENT = {
    "c": "-std=gnu11 -fcommon -Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion "
    "-Wno-incompatible-pointer-types -Wno-return-type",
    "c++": "-std=gnu++14 -fpermissive -Wno-narrowing -Werror=return-type",
}
_DROPPED = ("-x", "c++", "-xc++", "-w", "-Werror", "-pedantic-errors")
_PACKAGE = '''"""Written by the build script, which overwrites it."""
import os

from .{module} import load

_exported = load(os.path.join(os.path.dirname(os.path.abspath(__file__)), {library!r}), {functions}, {constants})
__all__ = list(_exported)
globals().update(_exported)
'''


def create_extension(
    name: str,
    headers: Any,
    sources: Any,
    verbose: bool = True,
    with_cuda: bool = False,
    package: bool = False,
    relative_to: str = ".",
    **options: Any,
) -> Extension:
    """Describes the package `name`, which `build()` makes in the folder of the file `relative_to`."""
    return Extension(
        name, Path(os.path.abspath(os.path.dirname(relative_to))), headers, sources, with_cuda, verbose, options
    )


class Extension:
    def __init__(
        self, name: str, base: Path, headers: Any, sources: Any, with_cuda: bool, verbose: bool, options: dict[str, Any]
    ) -> None:
        self.name, self.base, self.with_cuda, self.verbose, self.options = name, base, with_cuda, verbose, options
        self.headers, self.sources = self.paths(headers), self.paths(sources)
        self.folder = base.joinpath(*name.split("."))
        self.library = f"lib{self.folder.name}.so"

    def paths(self, given: Any) -> list[Path]:
        names = [given] if isinstance(given, (str, os.PathLike)) else given or []
        found = (
            Path(name) if os.path.exists(name) and not (self.base / name).exists() else self.base / name
            for name in names
        )
        return list(dict.fromkeys(Path(os.path.abspath(path)) for path in found))

    def option(self, name: str) -> list[Any]:
        return list(self.options.get(name) or ())

    def build(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            functions, constants = Build(self, Path(scratch)).run()
            self.folder.mkdir(parents=True, exist_ok=True)
            # A process that has the old library loaded must keep it.
            (self.folder / self.library).unlink(missing_ok=True)
            shutil.move(os.path.join(scratch, self.library), self.folder / self.library)
        for parent in list(self.folder.parents)[: self.name.count(".")]:
            (parent / "__init__.py").open("a").close()
        # With its own copy of this module, the package works wherever it is moved or installed.
        module = Path(__file__)
        (self.folder / module.name).write_bytes(module.read_bytes())
        listing = pprint.pformat(functions, width=120, compact=True)
        text = _PACKAGE.format(module=module.stem, library=self.library, functions=listing, constants=constants)
        (self.folder / "__init__.py").write_text(text, encoding="utf-8")
        if self.verbose:
            print(f"Built {self.name} in {self.folder}")


class Build:
    """The steps that make one library, in a temporary folder."""

    def __init__(self, extension: Extension, scratch: Path) -> None:
        self.extension, self.scratch, self.include = extension, scratch, scratch / "th_port"
        self.toolkit = Toolkit() if extension.with_cuda else None
        self.objects: list[Path] = []
        self.has_cxx = extension.with_cuda
        own = [*extension.headers, *extension.sources]
        folders = [self.include, self.include / "TH", self.include / "THC"]
        folders += extension.paths(extension.option("include_dirs"))
        macros = [(name, 1 if value is None else value) for name, value in extension.option("define_macros")]
        if self.toolkit:
            folders += self.toolkit.folders("include")
            macros.append(("cudaThreadSynchronize", "cudaDeviceSynchronize"))
        self.flags = [f"-I{folder}" for folder in folders] + [f"-D{name}={value}" for name, value in macros]
        self.flags += [f"-U{name}" for name in extension.option("undef_macros")]
        # A generic file is included from TH's folder, by a name that is relative to the extension's.
        self.near = list(dict.fromkeys([*(path.parent for path in own), extension.base]))

    def run(self) -> tuple[dict[str, list[str]], list[str]]:
        compiler()
        write_headers(self.include)
        sources, ready = self._inputs()
        self._compile_sources(sources)
        self.objects.append(self._compile(self.include / "th.c", "c", is_own=False))
        exported = self._compile_entries(ready)
        self._link(ready)
        return exported

    def _inputs(self) -> tuple[list[Path], list[Path]]:
        """The sources, with those behind the listed objects, and the objects to link as they are."""
        extension, ready = self.extension, []
        sources = list(extension.sources)
        for path in extension.paths(extension.option("extra_objects")):
            is_cuda = re.search(r"\.cu[._]|cuda", str(path) if path.suffix == ".a" else path.name)
            # An object that exists was made for another GPU, so a kernel is always compiled afresh.
            if kernel := self._source_of(path, ".cu"):
                sources += [kernel] if self.toolkit else []
            elif is_cuda and not self.toolkit:
                continue
            elif is_cuda and path.suffix == ".o" and (kernels := _kernels_in(path.parent)):
                sources += kernels
            elif path.exists():
                ready.append(path)
            elif source := self._source_of(path, ".c") or self._source_of(path, ".cpp"):
                sources.append(source)
            elif self.toolkit:  # What a missing object should have defined, the linker names.
                sources += _kernels_in(path.parent)
        return list({path.resolve(): path for path in sources}.values()), ready

    def _source_of(self, built: Path, suffix: str) -> Path | None:
        stem = built.name.partition(".")[0]
        for name in dict.fromkeys([stem, re.sub(r"^lib|_cu$", "", stem)]):
            for folder in (built.parent, self.extension.base) if built.suffix != ".a" else (built.parent,):
                if found := sorted(folder.rglob(name + suffix), key=lambda path: (len(path.parts), path)):
                    return found[0]
        return None

    def _compile_sources(self, sources: list[Path]) -> None:
        plain = [path for path in sources if path.suffix == ".c"]
        self.objects += [self._compile_other(path) for path in sources if path not in plain]
        objects = [self._compile_either(path, "c", "c++") for path in plain]
        # One compiler built all the .c files, and some text means another thing in C++, such as `abs(0.5)`.
        is_cxx = "++" in Path(compiler()[0]).name or any(path.stem == "c++" for path in objects)
        if is_cxx or _mixes_linkage([*self.objects, *objects]):
            others = [self._compile_either(path, "c++", "c") for path in plain]
            objects = objects if _mixes_linkage([*self.objects, *others]) else others
        self.objects += objects
        if twice := defined_twice(self.objects):
            raise BuildError(f"more than one of {', '.join(map(str, sources))} defines {', '.join(twice)}")

    def _compile_either(self, source: Path, first: str, second: str) -> Path:
        """Some .c files are really C++."""
        try:
            return self._compile(source, first)
        except BuildError as error:
            try:
                return self._compile(source, second)
            except BuildError:
                raise error from None

    def _compile_other(self, source: Path) -> Path:
        if source.suffix != ".cu":
            return self._compile(source, "c++")
        if not self.toolkit:
            raise BuildError(f"{source} needs with_cuda=True")
        target = self._new_object("cuda")
        flags = [*self.toolkit.architectures(), *self.flags, *(f"-I{folder}" for folder in [source.parent, *self.near])]
        flags += ["-Xcompiler", "-fPIC,-fno-strict-aliasing", "--expt-extended-lambda", "--expt-relaxed-constexpr"]
        run(self.toolkit.nvcc, "-c", *flags, "-include", self.include / "kernels.h", source, "-o", target)
        return target

    def _new_object(self, language: str) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch), f"{language}.o")

    def _command(self, language: str, is_own: bool = True) -> list[str]:
        command = [*compiler(language == "c++"), "-x", language, "-O2", "-fPIC", "-fwrapv", "-fno-strict-aliasing"]
        command += ["-DNDEBUG", *_LENIENT[language].split()]  # as distutils did
        if is_own:
            given = [flag for flag in self.extension.option("extra_compile_args") if flag not in _DROPPED]
            command += [flag for flag in given if not flag.startswith("-std=") or ("++" in flag) == (language == "c++")]
            command += [*self.flags, *(f"-iquote{folder}" for folder in self.near)]
        return command

    def _compile(self, source: Path, language: str, is_own: bool = True) -> Path:
        target = self._new_object(language)
        command = [*self._command(language, is_own), "-c", source, "-o", target]
        try:
            run(*command)
        except BuildError as error:
            if not re.search(r"\[-Werror(=|,-W)return-type", str(error)):
                raise
            # Optimised C++ now runs on past the end of a function that lacks its `return`.
            run(*command, "-O0", "-Wno-return-type")
        self.has_cxx = self.has_cxx or language == "c++"
        return target

    def _compile_entries(self, ready: list[Path]) -> tuple[dict[str, list[str]], list[str]]:
        headers, source = list(map(str, self.extension.headers)), self.scratch / "entries.c"
        includes = ["#include <stdbool.h>", '#include "thc.h"', *(f'#include "{header}"' for header in headers)]
        source.write_text("\n".join(includes), encoding="utf-8")
        everything = run(*self._command("c"), "-E", "-dD", source)
        text, (defined, _) = own_text(everything, headers), symbols([*self.objects, *ready])
        functions, constants, entries = {}, constants_in(text), [*includes, ENTRY_MACROS]
        for declaration in declarations_in(text, everything):
            name = declaration.name
            mangled = _mangled(name, defined)
            # A header may also declare what only the CUDA build defines.
            if name not in functions and (name in defined or len(mangled) == 1):
                functions[name] = declaration.kinds
                entries.append(function_entry(declaration, name if name in defined else mangled[0]))
        source.write_text("\n".join([*entries, *map(constant_entry, constants), ""]), encoding="utf-8")
        self.objects.append(self._compile_either(source, "c", "c++"))
        return functions, constants

    def _link(self, ready: list[Path]) -> None:
        extension, needed = self.extension, symbols(self.objects)[1] - symbols(ready)[0]
        if missing := sorted(name for name in needed if re.match(r"TH[A-Z_]", name)):
            raise BuildError(f"{extension.name} uses {', '.join(missing)}, which {Path(__file__).name} does not cover")
        flags = [flag for flag in extension.option("extra_compile_args") if flag == "-fopenmp"]
        flags += [f"-L{folder}" for folder in extension.paths(extension.option("library_dirs"))]
        flags += [f"-Wl,-rpath,{folder}" for folder in extension.option("runtime_library_dirs")]
        provided = (*CUDA_LIBRARIES, "cudart", "TH", "THC", "ATen", "caffe2")
        flags += [f"-l{name}" for name in extension.option("libraries") if name not in provided]
        # Old PyTorch had these loaded, so build scripts do not ask for them.
        flags += ["-fopenmp"] if any(name.startswith("omp_") for name in needed) else []
        if self.toolkit:
            for library in CUDA_LIBRARIES:
                flags += self.toolkit.library(library) if any(name.startswith(library) for name in needed) else []
            flags += [f"-L{folder}" for folder in self.toolkit.folders("lib64", "lib")]
            flags += ["-lcudart_static", "-ldl", "-lrt", "-lpthread"]
        # A table that a header defines is in the entries' object too.
        flags += [*extension.option("extra_link_args"), "-lm", "-Wl,--no-undefined,-Bsymbolic,-z,muldefs"]
        run(*compiler(self.has_cxx), "-shared", *self.objects, *ready, *flags, "-o", self.scratch / extension.library)


def _kernels_in(folder: Path) -> list[Path]:
    """Without those that another includes."""
    kernels = sorted(folder.glob("*.cu"))
    text = "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in kernels)
    included = re.findall(r'^\s*#\s*include\s*"(?:\./)?(.+?)"', text, re.M)
    return [path for path in kernels if path.name not in included]


def _mixes_linkage(objects: list[Path]) -> bool:
    """Whether C++ calls C with no `extern "C"`, or the reverse."""
    defined, needed = symbols(objects)
    return any(_mangled(name, needed) for name in defined) or any(_mangled(name, defined) for name in needed)


def _mangled(name: str, among: set[str]) -> list[str]:
    return [symbol for symbol in among if symbol.startswith(f"_Z{len(name)}{name}")]


def distribution(modules: str | Sequence[str]) -> type:
    """A `distclass` for `setup()` that builds and ships what `cffi_modules` did. Each item is "build.py:name"."""
    import setuptools

    class Distribution(setuptools.Distribution):  # type: ignore[misc]
        def has_ext_modules(self) -> bool:
            return True

        def run_commands(self) -> None:
            if set(self.commands) - {"egg_info", "dist_info", "sdist", "clean"}:
                for item in [modules] if isinstance(modules, str) else modules:
                    script, _, variable = item.rpartition(":")
                    extension = runpy.run_path(script)[variable]
                    _ship(extension() if callable(extension) else extension, self)
            super().run_commands()

    return Distribution


def _ship(extension: Extension, shipped: Any) -> None:
    extension.build()
    parts, prefix = extension.name.split("."), [shipped.ext_package] if shipped.ext_package else []
    shipped.packages, shipped.package_dir = list(shipped.packages or ()), dict(shipped.package_dir or {})
    for count in range(1, len(parts) + 1):
        if (name := ".".join(prefix + parts[:count])) not in shipped.packages:
            shipped.packages.append(name)
            shipped.package_dir[name] = os.path.relpath(extension.base.joinpath(*parts[:count]))
    shipped.package_data = {**shipped.package_data, name: [extension.library]}
    shipped.zip_safe = False
