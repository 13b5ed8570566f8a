"""Small pieces that the reports of the commands that run a script share."""

import linecache
import os

from gradfix.runtime.observations import Line, Observations, Record

ENDINGS = {"steps": ", stopped by --steps", "interrupted": ", interrupted"}


def shown_path(line: Line) -> str:
    """Relative to the working directory, unless the file is far from it."""
    relative = os.path.relpath(line.path)
    return str(line.path) if relative.startswith(os.path.join("..", "..", "..")) else relative


def location(line: Line | None) -> str:
    return f"{shown_path(line)}:{line.number}" if line else "(unknown line)"


def location_fields(line: Line | None) -> Record:
    return {"path": shown_path(line) if line else None, "line": line.number if line else None}


def source_of(line: Line) -> str:
    return linecache.getline(str(line.path), line.number).strip()


def past_decorators(line: Line | None) -> Line | None:
    """Python places a function on its first decorator; people look for the `def`."""
    while line and source_of(line).startswith("@"):
        line = Line(line.path, line.number + 1)
    return line


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def refusals(run: Observations) -> list[str]:
    return [f"The script was kept from changing {path}; --allow-write lets it." for path in run.refused]


def versions(run: Observations) -> str:
    return f"PyTorch {run.torch}, Python {run.python}"
