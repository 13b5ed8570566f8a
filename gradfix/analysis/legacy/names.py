"""A cheap first test of which names may mean a Function class, so that most files need no closer look."""

import re
from collections import defaultdict

from gradfix.analysis.memo import per_run
from gradfix.analysis.project import Project

_CLASS = re.compile(r"class[ \t]+(\w+)(?:\[.*?\])?[ \t]*\(([^:]*)")
_RENAMED = re.compile(r"[ \t]+as[ \t]+(\w+)")
_ASSIGNED = re.compile(r"[ \t]*(\w+)[ \t]*=[ \t]*[\w.]*")
_WORD = re.compile(r"\w+")
_BASES = ("Function", "InplaceFunction")


@per_run
def possible_function_names(project: Project) -> frozenset[str]:
    """Every name that the text gives to a class based on something called `Function`, or to an alias of one."""
    children = defaultdict(list)
    for path in project.paths:
        for name, bases in _CLASS.findall(project.text(path)):
            for base in _WORD.findall(bases):
                children[base].append(name)
    names, seen = list(_BASES), set(_BASES)
    for name in names:
        for each in (*children[name], *_aliases(project, name)):
            if each not in seen:
                seen.add(each)
                names.append(each)
    return frozenset(seen.difference(_BASES))


def _aliases(project: Project, name: str) -> list[str]:
    found = []
    ending = re.compile(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?![\w(.])")
    for text in map(project.text, project.mentioning(name)):
        for mention in ending.finditer(text):
            line_start = text.rfind("\n", 0, mention.start()) + 1
            match = _RENAMED.match(text, mention.end()) or _ASSIGNED.fullmatch(text, line_start, mention.start())
            found += [match[1]] if match else []
    return found
