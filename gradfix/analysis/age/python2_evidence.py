"""Which files were written for Python 2, judged by the source as it was before any fix."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import islice
from pathlib import Path

from gradfix.analysis.age import python2_names as names
from gradfix.analysis.age.packages import import_links, may_define, sibling
from gradfix.analysis.age.python2_guards import futures, handles_both
from gradfix.analysis.names import LIBRARIES, layout
from gradfix.analysis.syntax import Module, Project, integer, is_name, per_module, per_run, walk
from gradfix.source.python2 import shows_python2 as is_python2_syntax

_DICT_METHODS = ("iteritems", "iterkeys", "itervalues", "has_key")
_MODULES = [each for each in (*names.RENAMED_MODULES, *names.DISSOLVED_MODULES) if each not in names.PLAIN_MODULES]
# In a project of more characters than this, only the files that match one of the patterns below are parsed.
_SMALL_PROJECT = 400_000
_TELLING_WORDS = ("xrange", "basestring", "unicode(", "raw_input", "iteritems", "iterkeys", "itervalues", "has_key")
_TELLING_LINE = re.compile(
    r"\n[ \t]*(?:print(?:[ \t]+[^\s(=]|[\"'>])|except [\w.]+ *,|raise [\w.]+ *,|exec [^(=]"
    rf"|(?:import|from) (?:[\w.]+, *)*(?:{'|'.join(_MODULES)})\b)"
)
_ANNOTATED_RESULT = re.compile(r"\) -> [\w\[\]., |]+:\n")
_BARE_FROM = re.compile(r"^from (\w+)", re.MULTILINE)
_VENDOR_FOLDER = re.compile(r"_?(?:vendor(?:ed)?|(?:third|3rd)[_-]?party|extern(?:als?)?|deps|legacy|old)", re.I)
_PYTHON3_NODES = (ast.JoinedStr, ast.AnnAssign, ast.Nonlocal, ast.YieldFrom, ast.NamedExpr, ast.AsyncFunctionDef)


class _Sign(IntEnum):
    NONE = 0
    # Python 3 code has such imports too, and is run with the package's folder on the path.
    BARE_IMPORT = 1
    FAILS_WHEN_RUN = 2
    FAILS_TO_LOAD = 3


def shows_python2(module: Module) -> bool:
    """Whether the file belongs to code that was written for Python 2. It may also have run on Python 3."""
    return _has_python2_syntax(module) or module.path in _verdicts(module.project)


def is_certainly_python2(module: Module) -> bool:
    """Whether Python 2's meaning is the only one that the file can have had."""
    return _has_python2_syntax(module) or _verdicts(module.project).get(module.path, False)


def _has_python2_syntax(module: Module) -> bool:
    return is_python2_syntax(module.project.draft(module.path).python2_repairs)


@per_run
def _verdicts(project: Project) -> dict[Path, bool]:
    """The files that show Python 2, each with whether that is certain."""
    signs = {module.path: sign for module in _suspects(project) if (sign := _sign(module))}
    unloadable = {path for path, sign in signs.items() if sign is _Sign.FAILS_TO_LOAD}
    witnesses = {path for path in signs if not _is_vendored(project, path)}
    newer = (path for path in project.paths if path not in signs and _is_python3(project, path))
    dissent = len(list(islice(newer, len(witnesses))))
    if dissent == len(witnesses):
        return dict.fromkeys(unloadable, True)
    links = [(each.importer, each.imported) for each in import_links(project)]
    # A single file speaks only for the code that it runs with.
    reached = project.paths if len(witnesses) > 1 else _reach(witnesses, [*links, *((b, a) for a, b in links)])
    sure = {path for path in witnesses if signs[path] > _Sign.BARE_IMPORT}
    ran_on_python2 = _reach(witnesses, links) if sure and not dissent else set()
    verdicts = {
        path: path in ran_on_python2 and not _is_written_for_both(module)
        for path in reached
        if (module := project.module(path)) and not shows_python3(module)
    }
    return verdicts | dict.fromkeys(unloadable, True)


def _reach(start: set[Path], links: Iterable[tuple[Path, Path]]) -> set[Path]:
    following = defaultdict(list)
    for source, target in links:
        following[source].append(target)
    reached, waiting = set(start), list(start)
    while waiting:
        new = set(following[waiting.pop()]) - reached
        reached |= new
        waiting += new
    return reached


def _is_vendored(project: Project, path: Path) -> bool:
    folders = path.parent.parts[len(project.root.parts) :]
    return any(_VENDOR_FOLDER.fullmatch(each) for each in folders)


def _suspects(project: Project) -> Iterator[Module]:
    is_small = sum(len(project.text(path)) for path in project.paths) < _SMALL_PROJECT
    for path in project.paths:
        is_suspect = _is_suspect(project, path)
        module = project.module(path) if is_suspect or is_small else None
        if module and (is_suspect or project.draft(path).python2_repairs):
            yield module


def _is_suspect(project: Project, path: Path) -> bool:
    text = project.text(path)
    if _ANNOTATED_RESULT.search(text):
        return False
    if any(word in text for word in _TELLING_WORDS):
        return True
    if path.stem == "__init__" and any(
        path.parent / each in layout(project).files for each in _BARE_FROM.findall(text)
    ):
        return True
    return bool(_TELLING_LINE.search("\n" + text))


def _sign(module: Module) -> _Sign:
    if _has_python2_syntax(module):
        return _Sign.FAILS_TO_LOAD
    if shows_python3(module):
        return _Sign.NONE
    imports = [(each, name) for each, name in names.absolute_imports(module) if name not in names.PLAIN_MODULES]
    lost = [each for each, name in imports if names.is_lost_import(module, each, name)]
    if any(module.parent(each) is module.tree for each in lost):
        return _Sign.FAILS_TO_LOAD
    fails = (
        lost
        or any(names.lost_builtins(module, names.DISTINCT_BUILTINS))
        or any(_is_dict_call(module, each) for each in module.calls(*_DICT_METHODS))
        or any(isinstance(getattr(module.parent(each), "op", None), ast.RShift) for each in module.names("print"))
    )
    if fails:
        return _Sign.FAILS_WHEN_RUN
    is_bare = module.path.stem == "__init__" and any(can_only_mean_sibling(module, each) for each, _ in imports)
    return _Sign.BARE_IMPORT if is_bare else _Sign.NONE


def _is_dict_call(module: Module, call: ast.Call) -> bool:
    if not isinstance(call.func, ast.Attribute) or len(call.args) != (call.func.attr == "has_key"):
        return False
    project, definition = module.project, f"def {call.func.attr}("
    is_own = any(definition in project.text(path) for path in project.mentioning(call.func.attr))
    return not (is_own or "pandas" in module.text or handles_both(module, call, "AttributeError"))


def can_only_mean_sibling(module: Module, statement: ast.Import | ast.ImportFrom) -> bool:
    """Whether `from block import leaky` in a package can only mean the `block.py` beside it."""
    if isinstance(statement, ast.Import) or statement.level or not (dotted := statement.module):
        return False
    project, first = module.project, dotted.partition(".")[0]
    if first in sys.stdlib_module_names or first in LIBRARIES or len(layout(project).by_name.get(first, ())) != 1:
        return False
    if not (location := sibling(module, dotted)) or module.parent(statement) is not module.tree:
        return False
    source = project.module(path) if (path := layout(project).files.get(location)) else None
    if not source or "sys.path" in module.text or any(name == dotted for _, name in names.absolute_imports(source)):
        return False
    return all(may_define(project, location, alias.name) for alias in statement.names)


def _is_python3(project: Project, path: Path) -> bool:
    module = project.module(path)
    return bool(module and shows_python3(module))


@per_module
def shows_python3(module: Module) -> bool:
    """Whether the file, as it is now, has something that Python 2 could not run."""
    if any(map(module.nodes, _PYTHON3_NODES)) or "annotations" in futures(module):
        return True
    if any(each.returns or each.args.kwonlyargs for each in module.nodes(ast.FunctionDef)):
        return True
    if any(each.annotation for each in module.nodes(ast.arg)):
        return True
    if any(is_name(each.func, "super") and not each.args for each in module.calls("super")):
        return True
    was_repaired = module.project.draft(module.path).is_changed
    has_options = any(each.keywords for each in module.calls("print") if isinstance(each.func, ast.Name))
    return has_options and not was_repaired and "print_function" not in futures(module)


def _is_written_for_both(module: Module) -> bool:
    """`print_function` alone is a matter of taste; a version check, `six` or `int(n / 2)` is there for Python 3."""
    imported = {name.partition(".")[0] for _, name in names.absolute_imports(module)}
    if imported & {"six", "future", "past", "builtins"} or module.mentions("version_info", "NameError"):
        return True
    parts = [part for call in module.calls("int") for each in call.args for part in walk(each)]
    return any(isinstance(each, ast.BinOp) and isinstance(each.op, ast.Div) and integer(each.right) for each in parts)
