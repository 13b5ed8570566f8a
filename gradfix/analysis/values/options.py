"""The types of command-line options, as `argparse` declares them."""

import ast
from collections import defaultdict

from gradfix.analysis.syntax import Module, Project, argument, last_name, per_module
from gradfix.analysis.values.model import (
    ANYTHING,
    BOOLEAN,
    INTEGER,
    REAL,
    STRING,
    UNKNOWN,
    Values,
    just,
    sequence,
    union,
)
from gradfix.analysis.values.solver import Solver

# What projects call parsed options when they hand them around.
OPTION_HOLDERS = frozenset({"args", "opt", "opts", "options", "FLAGS", "flags", "params", "config", "cfg", "hparams"})
_TYPES = {"int": INTEGER, "float": REAL, "str": STRING, "bool": BOOLEAN}


def option_values(solver: Solver, module: Module, name: str) -> Values:
    """What the option is, by its declarations in this file or else in the project."""
    found = [_declared(solver, home, call) for call, home in option_declarations(module, name).items()]
    return union(found) if found else ANYTHING


def option_declarations(module: Module, name: str) -> dict[ast.Call, Module]:
    homes = [module] if name in _declarations(module) else _parsers(module.project, name)
    return {call: home for home in homes for call in _declarations(home).get(name, ())}


@per_module
def _declarations(module: Module) -> dict[str, list[ast.Call]]:
    found = defaultdict(list)
    for call in module.calls("add_argument"):
        written = [argument(call, None, "dest"), *call.args]
        names = [part.value for part in written if isinstance(part, ast.Constant) and isinstance(part.value, str)]
        # `dest` comes first, then a long flag, then a short one.
        names.sort(key=lambda name: name.startswith("-") + (name.startswith("-") and not name.startswith("--")))
        if names:
            found[names[0].lstrip("-").replace("-", "_")].append(call)
    return found


def _declared(solver: Solver, module: Module, call: ast.Call) -> Values:
    kind, default, action = (argument(call, None, name) for name in ("type", "default", "action"))
    if action:
        return just(BOOLEAN) if getattr(action, "value", None) in ("store_true", "store_false") else ANYTHING
    if argument(call, None, "nargs"):
        return ANYTHING if default is None else union((just(sequence()), solver.of(module, default)))
    parsed = just(_TYPES.get(last_name(kind) or "", UNKNOWN) if kind else STRING)
    if default is None or (kind and isinstance(getattr(default, "value", None), str)):
        return parsed
    # An option with a default that is no string, and no type, works only with that default.
    return union((parsed, solver.of(module, default))) if kind else solver.of(module, default)


def _parsers(project: Project, name: str) -> list[Module]:
    """The files that may declare the option, as `--a_b` or `--a-b`."""
    spellings = (name, name.replace("_", "-"))
    return project.modules_mentioning("add_argument", lambda text: any(word in text for word in spellings))
