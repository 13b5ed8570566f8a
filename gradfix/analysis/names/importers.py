"""Which files can reach a module's names, judged from their text so that the others need not be parsed."""

import re
from functools import lru_cache
from pathlib import Path

from gradfix.analysis.limits import FEW_FILES, MOST_USING_TEXT, MOST_USING_TEXT_WHEN_LARGE
from gradfix.analysis.names.imports import LIBRARIES
from gradfix.analysis.syntax import Module, Project, per_round

_IMPORT = re.compile(r"(?:from[ \t]+([\w.]+)[ \t]*)?\bimport\b[ \t]*(\([^)]*|(?:.*\\\n)*.*)")
_STATEMENT_START = re.compile(r"\b(?:from|import)\b")
_IMPORT_WORD = re.compile(r"\w+|\*")
_OWN_PACKAGE = "."


def is_much(project: Project, paths: list[Path]) -> bool:
    """Whether these files are too much to read for a fact that only makes a finding surer."""
    size = sum(len(project.text(path)) for path in paths) if len(paths) > 1 else 0
    return size > MOST_USING_TEXT or (size > MOST_USING_TEXT_WHEN_LARGE and project.is_large)


@per_round(on_cycle=[])
def files_that_may_use(home: Module, word: str, owner: str | None = None) -> list[Path]:
    """The files in which `word` may mean what it means at the top of `home`, or in its class `owner`."""
    project = home.project
    mentioning = project.mentioning(word)
    if len(mentioning) <= FEW_FILES and not is_much(project, mentioning):
        return mentioning
    providers, found = [home.path], {home.path}
    namers = set(project.mentioning(owner or word))
    for provider in providers:
        reached = _reach(project, provider) - found
        found |= reached
        providers += [path for path in reached & namers if (owner or word) in _imported_words(project.text(path))]
    return [path for path in mentioning if path in found]


@per_round(on_cycle=frozenset())
def _reach(project: Project, path: Path) -> frozenset[Path]:
    """The files that import this one, or one that may take all its names by a star import."""
    providers, found = [path], set[Path]()
    for provider in providers:
        new = set(_importers(project, provider)) - found
        found |= new
        stars = {f"{_location(provider).name}.*", ".*"}
        providers += [other for other in new if stars & _imported_words(project.text(other))]
    return frozenset(found)


def _location(path: Path) -> Path:
    return path.parent if path.stem == "__init__" else path.with_suffix("")


@per_round(on_cycle=())
def _importers(project: Project, path: Path) -> list[Path]:
    location = _location(path)
    routes = {"*", location.name, *location.parts[len(project.root.parts) - 1 :]}
    found = [other for other in project.mentioning(location.name) if routes & _imported_words(project.text(other))]
    if path.stem == "__init__":
        prefix = str(location)
        inside = [other for other in project.paths if str(other).startswith(prefix)]
        found += [other for other in inside if _OWN_PACKAGE in _imported_words(project.text(other))]
    return found


@lru_cache(maxsize=4096)
def _imported_words(text: str) -> frozenset[str]:
    """The words in the file's imports, other than those of libraries. `from a.b import *` also gives `b.*`."""
    words = set[str]()
    position = text.find("import")
    while position >= 0:
        line = text.rfind("\n", 0, position) + 1
        start = _STATEMENT_START.search(text, line, position + len("import"))
        match = _IMPORT.match(text, start.start()) if start and "#" not in text[line : start.start()] else None
        if match and not _is_of_library(match[1], match[2]):
            words.update(_IMPORT_WORD.findall(f"{match[1] or ''} {match[2]}"))
            words.update([f"{(match[1] or '').rpartition('.')[2]}.*"] if match[2].startswith("*") else [])
            words.update([_OWN_PACKAGE] if match[1] and not match[1].strip(".") else [])
        position = text.find("import", text.find("\n", position))
    return frozenset(words)


def _is_of_library(source: str | None, names: str) -> bool:
    first = _IMPORT_WORD.match(source or names)
    return bool(first and first[0] in LIBRARIES and (source or "," not in names))
