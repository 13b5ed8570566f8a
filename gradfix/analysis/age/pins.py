"""The newest PyTorch release that a project's dependency files allow."""

import re
from pathlib import Path

Release = tuple[int, int]

_FILES = (
    "*requirements*.txt", "requirements/*.txt", "setup.py", "setup.cfg", "pyproject.toml", "Pipfile", "*env*.yml",
    "*env*.yaml", "conda*.yml", "conda*.yaml",
)  # fmt: skip
_CLAUSE = r"""(===?|~=|<=|<|>=|>|!=|=)\s*v?(\d+)(?:\.(\d+))?(?:\.(\d+))?[\w.*+]*"""
_NAME = r"(?<![\w./-])(?:torch|pytorch(?:-cpu|-gpu)?)"
_TOML_VALUE = r"""=\s*(?:\{\s*version\s*=\s*)?["']"""
_REQUIREMENT = re.compile(rf"{_NAME}\s*(?:{_TOML_VALUE})?\(?((?:\s*,?\s*{_CLAUSE})+)")
# A wheel's file name, Poetry's `torch = "0.4.1"`, and conda's `- pytorch 0.4.1`.
_BEFORE_VERSION = (r"(?<![\w-])torch-(?=\S+\.whl)", rf"{_NAME}\s*{_TOML_VALUE}", rf"-\s*(?:\w+::)?{_NAME} +")
_EXACT = re.compile(rf"(?:{'|'.join(_BEFORE_VERSION)})(\d+)\.(\d+)")
_LAST_MINOR = {0: 4, 1: 13}


def pinned_release(folder: Path) -> Release | None:
    """The newest release that the files in a folder allow; None if they set no upper bound."""
    texts = [_read(path) for pattern in _FILES for path in sorted(folder.glob(pattern))]
    return max((each for text in texts for line in text.splitlines() if (each := newest_allowed(line))), default=None)


def _read(path: Path) -> str:
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError:
        return ""
    # PowerShell writes `pip freeze > requirements.txt` in UTF-16.
    return data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8", errors="replace")


def newest_allowed(line: str) -> Release | None:
    line = line.partition("#")[0]
    if exact := _EXACT.search(line):
        return int(exact[1]), int(exact[2])
    requirement = _REQUIREMENT.search(line)
    bounds = [_bound(*clause) for clause in re.findall(_CLAUSE, requirement[1])] if requirement else []
    return min(filter(None, bounds), default=None)


def _bound(operator: str, major: str, minor: str, patch: str) -> Release | None:
    if operator in (">", ">=", "!="):
        return None
    if operator == "<" and not int(patch or 0):
        return (int(major), int(minor) - 1) if int(minor or 0) else _last_of(int(major) - 1)
    if not minor or (operator == "~=" and not patch):
        return _last_of(int(major))
    return int(major), int(minor)


def _last_of(major: int) -> Release:
    return major, _LAST_MINOR.get(major, 99)
