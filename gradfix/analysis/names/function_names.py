"""A cheap first test of which names may mean a Function class, so that most files need no closer look."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gradfix.analysis.syntax import Project, per_run

_CLASS = re.compile(r"class[ \t]+(\w+)(?:\[.*?\])?[ \t]*\(([^:]*)")
_FROM_IMPORT = re.compile(r"from[ \t]+[\w.]+[ \t]+import[ \t]*(\([^)]*|(?:.*\\\n)*.*)")
_RENAMED = re.compile(r"(\w+)\s+as\s+(\w+)")
_ALIAS = re.compile(r"\n[ \t]*+(\w++)[ \t]*+=[ \t]*+(?:\w++\.)*+(\w++)[ \t]*+(?=[#\n])")
_WORD = re.compile(r"\w+")
_BASES = ("Function", "InplaceFunction")


@per_run
def possible_function_names(project: Project) -> frozenset[str]:
    """Every name that the text gives to a class based on something called `Function`, or to an alias of one."""
    derived = dict(derived_names(project))
    names = list(_BASES)
    for name in names:
        names += derived.pop(name, ())
    return frozenset(names[len(_BASES) :])


@per_run
def derived_names(project: Project) -> dict[str, list[str]]:
    """For a name, the classes that list it as a base, and its aliases."""
    derived = defaultdict(list)
    for path in project.paths:
        for old, new in _derivations(project.text(path)):
            derived[old].append(new)
    return derived


def _derivations(text: str) -> Iterator[tuple[str, str]]:
    for name, bases in _CLASS.findall(text):
        yield from ((base, name) for base in _WORD.findall(bases))
    for imported in _FROM_IMPORT.findall(text):
        yield from _RENAMED.findall(imported) if " as " in imported else ()
    yield from ((old, new) for new, old in _ALIAS.findall(text))
