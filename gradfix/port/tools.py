"""Finds and runs the compilers."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch

CUDA_LIBRARIES = ("cublas", "cufft", "curand", "cusparse", "cusolver", "cudnn")


class BuildError(RuntimeError):
    """The extension cannot be built."""


def compiler(is_cxx: bool = False) -> list[str]:
    variable, usual, language = ("CXX", "c++", "C++") if is_cxx else ("CC", "cc", "C")
    command = shlex.split(os.environ.get(variable) or usual)
    if not shutil.which(command[0]):
        raise BuildError(
            f"the {language} compiler `{command[0]}` was not found; install gcc or clang, or set {variable}"
        )
    return command


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise BuildError(f"{shlex.join(map(str, command))}\n{done.stderr}")
    return done.stdout


def _symbol_rows(objects: Sequence[Path]) -> list[list[str]]:
    lines = run("nm", "-gP", *objects).splitlines() if objects else []
    return [row for line in lines if len(row := line.split()) > 1]


def defined_twice(objects: Sequence[Path]) -> list[str]:
    counts = Counter(row[0] for row in _symbol_rows(objects) if row[1] == "T")
    return [name for name, count in counts.items() if count > 1]


def symbols(objects: Sequence[Path]) -> tuple[set[str], set[str]]:
    """What the object files define, and what they need from elsewhere."""
    rows = _symbol_rows(objects)
    defined = {row[0] for row in rows if row[1] != "U"}
    return defined, {row[0] for row in rows} - defined


class Toolkit:
    """CUDA, from `CUDA_HOME`, the `PATH`, its usual folder, or pip's packages."""

    def __init__(self) -> None:
        packages = [folder for entry in sys.path for folder in sorted(Path(entry).glob("nvidia/*"))]
        homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH")]
        candidates = [*(f"{home}/bin/nvcc" for home in homes if home), "nvcc", "/usr/local/cuda/bin/nvcc"]
        nvcc = next(filter(None, map(shutil.which, [*candidates, *(f"{home}/bin/nvcc" for home in packages)])), None)
        if not nvcc:
            raise BuildError("the CUDA compiler `nvcc` was not found; install the CUDA toolkit, or set CUDA_HOME")
        self.nvcc = nvcc
        # The command may be a wrapper, so nvcc is asked where it lives.
        settings = subprocess.run([nvcc, "--dryrun", "-E", "-x", "cu", os.devnull], capture_output=True, text=True)
        tops = [Path(line[7:]) for line in settings.stderr.splitlines() if line.startswith("#$ TOP=")]
        self.homes = [*tops, Path(nvcc).resolve().parent.parent, *packages]

    def folders(self, *names: str) -> list[Path]:
        return [(home / name).resolve() for home in self.homes for name in names if (home / name).is_dir()]

    def architectures(self) -> list[str]:
        """Those of the GPUs at hand. With none, nvcc chooses."""
        found = {torch.cuda.get_device_capability(number) for number in range(torch.cuda.device_count())}
        return [f"-gencode=arch=compute_{major}{minor},code=sm_{major}{minor}" for major, minor in sorted(found)]

    def library(self, name: str) -> list[str]:
        """Linker arguments. pip's copies have only a name with a version."""
        for folder in self.folders("lib64", "lib"):
            for path in sorted(folder.glob(f"lib{name}.so*")):
                return [str(path), f"-Wl,-rpath,{folder}"]
        return ["-l" + name]
