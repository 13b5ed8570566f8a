"""`[tool.gradfix]` and flags become Settings, and Settings choose the rules."""

import difflib
import re
import tomllib
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from gradfix.codemods import all_rules
from gradfix.codemods.rule import Rule
from gradfix.model import GradfixError, Settings

_KEYS = (
    "select",
    "ignore",
    "exclude",
    "per-file-ignores",
    "from-torch",
    "from-python",
    "keep-callable",
    "trust-checkpoints",
)


def load_settings(start: Path) -> Settings:
    """The settings in the nearest `pyproject.toml` that has any, at or above `start` and within its checkout."""
    start = start.resolve()
    for folder in (start, *start.parents):
        path = folder / "pyproject.toml"
        if (table := _read_table(path)) is not None:
            try:
                return _settings_from(table, folder)
            except GradfixError as error:
                raise GradfixError(f"{path}: {error}") from None
        if (folder / ".git").exists():
            break
    return Settings()


def _read_table(path: Path) -> object:
    try:
        text = path.read_bytes().decode("utf-8-sig", errors="replace") if path.is_file() else ""
        tools = tomllib.loads(text).get("tool") if "gradfix" in text else None
    except (OSError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise GradfixError(f"{path}: {error}") from None
    return tools.get("gradfix") if isinstance(tools, dict) else None


def _settings_from(table: object, folder: Path) -> Settings:
    if not isinstance(table, dict):
        raise GradfixError("tool.gradfix must be a table")
    for key in table.keys() - set(_KEYS):
        raise GradfixError(f"unknown key '{key}' in [tool.gradfix]{_suggestion(key, _KEYS)}")
    per_file = _typed(table, "per-file-ignores", dict, "a table of patterns", {})
    release = _typed(table, "from-torch", str, 'a string such as "0.3"', None)
    settings = Settings(
        select=_strings(table, "select"),
        ignore=_strings(table, "ignore"),
        exclude=_strings(table, "exclude"),
        per_file_ignores=tuple((pattern, _strings(per_file, pattern)) for pattern in per_file),
        base=folder,
        keep_callable=_typed(table, "keep-callable", bool, "true or false", False),
        from_torch=None if release is None else parse_release(release),
        from_python=parse_python(str(table["from-python"])) if "from-python" in table else None,
        trust_checkpoints=_typed(table, "trust-checkpoints", bool, "true or false", False),
    )
    matching_rules(
        [*settings.select, *settings.ignore, *(selector for listed in per_file.values() for selector in listed)]
    )
    return settings


def _typed(table: dict[str, Any], key: str, kind: type, description: str, default: object) -> Any:
    if key in table and not isinstance(table[key], kind):
        raise GradfixError(f"'{key}' must be {description}")
    return table.get(key, default)


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    values = _typed(table, key, list, "a list of strings", [])
    if not all(isinstance(value, str) for value in values):
        raise GradfixError(f"'{key}' must be a list of strings")
    return tuple(values)


def parse_release(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,3})\.(\d{1,3})(\.\w+)*", text.strip())
    if not match:
        raise GradfixError(f"'{text}' is no PyTorch release; write it like 0.3 or 1.1")
    return int(match[1]), int(match[2])


def parse_python(text: str) -> int:
    if not re.fullmatch(r"[23](\.\d+)*", text.strip()):
        raise GradfixError(f"'{text}' is no Python version; write 2 or 3")
    return int(text.strip()[0])


def _suggestion(word: str, known: Collection[str]) -> str:
    nearest = difflib.get_close_matches(word, known, 1) or difflib.get_close_matches(word.upper(), known, 1, 0.3)
    return f"; did you mean '{nearest[0]}'?" if nearest else f"; use one of {', '.join(list(known)[:8])}"


def matching_rules(selectors: Iterable[str]) -> list[Rule]:
    """The rules with these codes, code prefixes or names."""
    found = []
    for selector in selectors:
        prefix = "GF" if selector.upper() == "ALL" else selector.upper()
        matches = [
            rule for rule in all_rules() if rule.name == selector or (len(prefix) > 1 and rule.code.startswith(prefix))
        ]
        if not matches:
            known = [word for rule in all_rules() for word in (rule.code, rule.name)]
            raise GradfixError(f"unknown rule '{selector}'{_suggestion(selector, known)}")
        found += matches
    return found


def selected_rules(settings: Settings) -> list[Rule]:
    """The rules to run. An opt-in rule must be named in full; files that went unchecked are reported unless ignored."""
    named = {selector.upper() for selector in settings.select}
    chosen = matching_rules(settings.select or ["GF"]) + matching_rules(["GF0"])
    ignored = matching_rules(settings.ignore)
    return [
        rule
        for rule in all_rules()
        if rule in chosen and rule not in ignored and (rule.default or named & {rule.code, rule.name.upper(), "ALL"})
    ]


def path_matcher(patterns: Collection[str], base: Path | None) -> Callable[[Path], bool]:
    """A test of absolute paths against `.gitignore` patterns."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        spec, folder = GitIgnoreSpec.from_lines(patterns), (base or Path.cwd()).resolve()
    except (ValueError, re.error) as error:
        raise GradfixError(f"bad path pattern: {error}") from None
    return lambda path: path.is_relative_to(folder) and spec.match_file(path.relative_to(folder))


def per_file_ignorer(settings: Settings) -> Callable[[Path, str], bool]:
    """A test of whether `per_file_ignores` switches a code off in a file."""
    entries = [
        (path_matcher([pattern], settings.base), {rule.code for rule in matching_rules(selectors)})
        for pattern, selectors in settings.per_file_ignores
    ]
    return lambda path, code: any(code in codes and matches(path) for matches, codes in entries)
