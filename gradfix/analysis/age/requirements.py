"""What the dependency files in a folder ask for, in pip's, setuptools', Poetry's, Pipenv's and conda's forms."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gradfix.analysis.syntax import last_name, walk
from gradfix.source.draft import open_draft

_LIST_FILE = re.compile(r".*requirements.*\.(?:txt|in)|(?:.*env|conda).*\.ya?ml")
_MAIN_FILE = re.compile(r"(?:requirements|env|environment|conda)\.(?:txt|ya?ml)")
_VARIANT = re.compile(r"old|legacy|paper|orig|lowest|(?<![a-z])(?:min|minim\w+|docs?)(?![a-z])")
_INCLUDE = re.compile(r"(?:-r|-c|--requirement|--constraint)[\s=]*(\S+)")
_CONDA = re.compile(r"(?:[\w/-]+::)?([\w-]+)(?:\s*=\s*|\s+)(\d[\w.]*?)(?:\.?\*)?(?:[=\s]\w.*)?")
_WHEEL = re.compile(r"(?:^|[/\s])(\w+)-(\d[\d.]*\d)[^/\s]*\.whl")


class Wish(NamedTuple):
    """One requirement, as PEP 508 writes it. An optional one is for an extra or a variant, not for every use."""

    text: str
    is_optional: bool = False
    is_conditional: bool = False


def files_in(folder: Path) -> dict[str, Path]:
    """The folder's files by their names in lower case, with those of its `requirements` folder."""
    try:
        found = {path.name.lower(): path for path in sorted(folder.iterdir())}
        listed = sorted(found["requirements"].glob("*.txt")) if "requirements" in found else []
    except OSError:
        return {}
    return found | {f"requirements/{path.name.lower()}": path for path in listed}


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError:
        return ""
    # PowerShell writes `pip freeze > requirements.txt` in UTF-16.
    return data.decode(json.detect_encoding(data), errors="replace")


def wishes_in(folder: Path) -> Iterator[Wish]:
    """A file that is malformed asks for nothing."""
    files = files_in(folder)
    readers = {"setup.py": _setup_script, "setup.cfg": _setup_config, "pyproject.toml": _toml, "pipfile": _toml}
    for name, path in files.items():
        if name in readers:
            with suppress(ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
                yield from readers[name](path)
        elif _LIST_FILE.fullmatch(name):
            is_variant = bool(_VARIANT.search(name)) or ("requirements.txt" in files and not _MAIN_FILE.fullmatch(name))
            yield from (Wish(text, is_variant) for text in _listed(path, {path.resolve()}))


def _listed(path: Path, visited: set[Path]) -> Iterator[str]:
    for line in read_text(path).splitlines():
        entry = re.split(r"(?:^|\s)#|\s-|\\$", line.strip().removeprefix("- ").strip())[0].strip()
        entry = entry.strip(entry[0]) if entry.startswith(("'", '"')) else entry
        if include := _INCLUDE.fullmatch(entry):
            included = path.parent / include[1]
            if "\0" not in entry and included.is_file() and included.resolve() not in visited:
                visited.add(included.resolve())
                yield from _listed(included, visited)
        elif conda := _CONDA.fullmatch(entry):
            yield f"{conda[1]}=={conda[2]}.*"
        else:
            yield _without_wheel(entry.rpartition("::")[2])


def _without_wheel(entry: str) -> str:
    wheel = _WHEEL.search(entry)
    return f"{wheel[1]}=={wheel[2]}" if wheel else entry


def _setup_script(path: Path) -> Iterator[Wish]:
    nodes = list(walk(open_draft(path).parse() or ast.Pass()))
    given = [(node.arg, node.value) for node in nodes if isinstance(node, ast.keyword)]
    items = [item for node in nodes if isinstance(node, ast.Dict) for item in zip(node.keys, node.values, strict=True)]
    given += [(getattr(key, "value", None), value) for key, value in items]
    choices = [node for node in nodes if isinstance(node, ast.If | ast.IfExp)]
    chosen = {part for node in choices if "__name__" not in map(last_name, walk(node.test)) for part in walk(node)}
    labels = {part for node in nodes if isinstance(node, ast.Compare) for part in walk(node)} | dict(items).keys()
    for name, value in given:
        for text, node in _strings(value, nodes) if name in ("install_requires", "extras_require") else ():
            # A file with a usual name is read anyway.
            is_file = text.endswith(".txt") and "\0" not in text and not _LIST_FILE.fullmatch(text.lower())
            entries = _listed(path.parent / text, set()) if is_file else [_without_wheel(text)]
            yield from (
                Wish(entry, name == "extras_require", node in chosen) for entry in entries if node not in labels
            )


def _strings(start: ast.AST, nodes: list[ast.AST]) -> Iterator[tuple[str, ast.AST]]:
    """The lines of the strings in an expression, and of those that the variables and functions in it give."""
    parts, followed = [start], set[str]()
    for part in parts:
        for node in walk(part):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield from ((line.strip(), node) for line in node.value.splitlines())
            elif isinstance(node, ast.Name) and node.id not in followed:
                followed.add(node.id)
                parts += [other for other in nodes if _fills(other, node.id)]
                helpers = [other for other in nodes if isinstance(other, ast.FunctionDef) and other.name == node.id]
                parts += [other for helper in helpers for other in walk(helper) if isinstance(other, ast.Return)]


def _fills(node: ast.AST, variable: str) -> bool:
    match node:
        case ast.Assign([target]) | ast.AugAssign(target) | ast.AnnAssign(target):
            return last_name(target) == variable
        case ast.Call(ast.Attribute(target, "append" | "extend")):
            return last_name(target) == variable
    return False


def _setup_config(path: Path) -> Iterator[Wish]:
    config = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#",))
    config.read_string(read_text(path))
    required = config.get("options", "install_requires", fallback="")
    names = required.removeprefix("file:").split(",") if required.startswith("file:") else None
    yield from _in_files(path, names) if names else map(Wish, required.splitlines())
    extras = config["options.extras_require"].values() if "options.extras_require" in config else ()
    yield from (Wish(line, is_optional=True) for extra in extras for line in extra.splitlines())


def _in_files(beside: Path, names: str | list[str]) -> Iterator[Wish]:
    for name in [names] if isinstance(names, str) else names:
        yield from map(Wish, _listed(beside.parent / name.strip(), set()))


def _toml(path: Path) -> Iterator[Wish]:
    document = tomllib.loads(read_text(path))
    project, poetry = document.get("project", {}), document.get("tool", {}).get("poetry", {})
    yield from (Wish(_without_wheel(text)) for text in project.get("dependencies", ()))
    dynamic = document.get("tool", {}).get("setuptools", {}).get("dynamic", {})
    yield from _in_files(path, dynamic.get("dependencies", {}).get("file", []))
    extras = [*project.get("optional-dependencies", {}).values(), *document.get("dependency-groups", {}).values()]
    yield from (Wish(text, is_optional=True) for extra in extras for text in extra if isinstance(text, str))
    if "requires-python" in project:
        yield Wish(f"python{project['requires-python']}")
    groups = {name: group.get("dependencies", {}) for name, group in poetry.get("group", {}).items()}
    for entry in (poetry.get("dependencies", {}) | groups.pop("main", {}) | document.get("packages", {})).items():
        yield from _from_table(*entry)
    for group in (*groups.values(), poetry.get("dev-dependencies", {}), document.get("dev-packages", {})):
        yield from (wish._replace(is_optional=True) for entry in group.items() for wish in _from_table(*entry))


def _from_table(name: str, constraint: Any) -> Iterator[Wish]:
    """Poetry's and Pipenv's `name = ...`, whose value is a string, a table or a list of alternative tables."""
    for table in constraint if isinstance(constraint, list) else [constraint]:
        table = table if isinstance(table, dict) else {"version": table}
        written = table.get("version") or _without_wheel(table.get("url") or table.get("file") or "").removeprefix(name)
        for alternative in re.split(r"\|+", written):
            clauses = re.findall(r"([<>=!~^]*)\s*(\d[\w.*+]*)", alternative)
            text = name + ",".join(_clause(*clause) for clause in clauses)
            yield Wish(text, bool(table.get("optional")), isinstance(constraint, list) or "|" in written)


def _clause(operator: str, version: str) -> str:
    parts = version.split(".")
    if operator not in ("^", "~"):
        return f"{'==' if operator in ('', '=') else operator}{version}"
    kept = parts[:2] if operator == "~" or parts[0] == "0" else parts[:1]
    return f">={version},=={'.'.join(kept)}.*"
