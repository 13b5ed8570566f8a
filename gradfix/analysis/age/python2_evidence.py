"""Which files were written for Python 2, judged by the source as it was before any fix."""

import ast
import re
import sys
from collections.abc import Iterable
from enum import IntEnum
from itertools import islice
from pathlib import Path

from gradfix.analysis.age import python2_names as names
from gradfix.analysis.age.compatibility import conditions_of
from gradfix.analysis.age.libraries import is_defined_in_project
from gradfix.analysis.age.packages import Loaded, changes_path, import_links, is_script, loading, may_define, sibling
from gradfix.analysis.age.python2_claims import python2_claims
from gradfix.analysis.age.python2_guards import futures, handles_both
from gradfix.analysis.age.records import record_in
from gradfix.analysis.age.safety import failure_fix, is_caught
from gradfix.analysis.graph import Mark, destinations, follow, invocations, origins
from gradfix.analysis.names import LIBRARIES, class_of_method, layout, own_member, subclasses
from gradfix.analysis.syntax import Module, Project, Site, falls_through, integer, is_name, per_module, per_run, walk
from gradfix.analysis.values import imports_library
from gradfix.model import Edit, Fix

_DICT_METHODS = ("iteritems", "iterkeys", "itervalues", "has_key")
_MODULES = [name for name in (*names.RENAMED_MODULES, *names.DISSOLVED_MODULES) if name not in names.PLAIN_MODULES]
# Only the files that match one of these patterns are parsed for signs.
_TELLING_WORDS = ("xrange", "basestring", "unicode(", "raw_input", ": print ", " <> ", *_DICT_METHODS)
_TELLING_LINE = re.compile(
    r"\n[ \t]*+(?:print(?:[ \t]+[^\s(=]|[\"'>])|except [\w.]+ *,|raise [\w.]+ *,|exec [^(=]"
    rf"|(?:import|from) (?:[\w.]+, *)*(?:{'|'.join(_MODULES)})\b)"
)
_BARE_FROM = re.compile(r"^from (\w+)", re.MULTILINE)
_VENDOR_FOLDER = re.compile(r"_?(?:vendor(?:ed)?|(?:third|3rd)[_-]?party|extern(?:als?)?|deps|legacy|old)", re.I)
_PYTHON3_NODES = (ast.JoinedStr, ast.AnnAssign, ast.Nonlocal, ast.YieldFrom, ast.NamedExpr, ast.AsyncFunctionDef)


class _Sign(IntEnum):
    NONE = 0
    # Python 3 code has such imports too, and is run with the package's folder on the path.
    BARE_IMPORT = 1
    LEFTOVER = 2
    FAILS_WHEN_RUN = 3
    FAILS_TO_LOAD = 4


class _Verdict(IntEnum):
    NONE = 0
    # The file may be part of a program that runs today.
    HINTED = 1
    # It may have been written for both.
    LIKELY = 2
    CERTAIN = 3


def shows_python2(module: Module) -> bool:
    """Whether there is any sign that the file was written for Python 2. That is enough for a report."""
    return _verdict(module) >= _Verdict.HINTED


def ran_on_python2(module: Module) -> bool:
    """Whether the file belongs to code that ran on Python 2, and to no program that is seen to run today."""
    return _verdict(module) >= _Verdict.LIKELY


def python2_fix(module: Module, edits: Iterable[Edit]) -> Fix:
    """The fix for a place that may run today, with another result than on Python 2."""
    return Fix.safe(edits) if ran_on_python2(module) else Fix.unsafe(edits)


def python3_failure_fix(place: Site, edits: Iterable[Edit]) -> Fix:
    """The fix for a place that raises today, and did not on an older Python."""
    return Fix.safe(edits) if not is_caught(*place) or shows_python2(place.module) else failure_fix(place, edits)


def is_certainly_python2(module: Module) -> bool:
    """Whether Python 2's meaning is the only one that the file can have had."""
    return _verdict(module) is _Verdict.CERTAIN


def _verdict(module: Module) -> _Verdict:
    if module.project.draft(module.path).has_python2_syntax:
        return _Verdict.CERTAIN
    if stated := module.project.settings.from_python:
        return _Verdict.CERTAIN if stated == 2 and module.path not in _python3_files(module.project) else _Verdict.NONE
    recorded = _Verdict.HINTED if record_in(module).is_python2 else _Verdict.NONE
    return _verdicts(module.project).get(module.path, recorded)


@per_run
def _python3_files(project: Project) -> frozenset[Path]:
    return frozenset(path for path in project.paths if _is_python3(project, path))


@per_run
def _verdicts(project: Project) -> dict[Path, _Verdict]:
    claims = python2_claims(project)
    suspects = (project.module(path) for path in project.paths if _is_suspect(project, path, bool(claims)))
    signs = {module.path: sign for module in suspects if module and (sign := _sign(module, bool(claims)))}
    unloadable = {path: _Verdict.CERTAIN for path, sign in signs.items() if sign is _Sign.FAILS_TO_LOAD}
    depth = len(project.root.parts)
    witnesses = {path for path in signs if not any(map(_VENDOR_FOLDER.fullmatch, path.parent.parts[depth:]))}
    newer = (path for path in project.paths if path not in signs and _is_python3(project, path))
    dissent = len(list(islice(newer, len(witnesses) + claims)))
    if dissent == len(witnesses) + claims:
        return unloadable
    links = [(link.importer, link.imported) for link in import_links(project)]
    backlinks = [(imported, importer) for importer, imported in links]
    broken = {path for path in witnesses if signs[path] >= _Sign.FAILS_WHEN_RUN}
    # A single file speaks only for the code that it runs with.
    is_widespread = len(witnesses) > 1 or claims
    hinted = set(project.paths) if is_widespread else _reach(witnesses, links + backlinks)
    if python2_claims(project, broken) + bool(witnesses) > 1:
        old = hinted
    else:
        is_common = sum(signs[path] >= _Sign.LEFTOVER for path in witnesses) > 1
        old = hinted if is_common else _reach(_reach(broken, backlinks), links)
        old = old - _reach(_working_scripts(project, signs, links), links) | broken
    found = {}
    for path in hinted:
        if (module := project.module(path)) and not shows_python3(module):
            is_sure = not dissent and not _is_written_for_both(module)
            found[path] = _Verdict.HINTED if path not in old else _Verdict.CERTAIN if is_sure else _Verdict.LIKELY
    return found | unloadable


def _working_scripts(project: Project, signs: dict[Path, _Sign], links: list[tuple[Path, Path]]) -> set[Path]:
    """The scripts that nothing is seen to stop on Python 3."""
    # An import in a function, or behind a test, may never run.
    sure = [(link.imported, link.importer) for link in import_links(project) if link.is_sure]
    stopped = _reach({path for path, sign in signs.items() if sign >= _Sign.FAILS_WHEN_RUN}, sure)
    imported = {path for _, path in links}
    modules = filter(None, map(project.module, set(project.paths) - stopped))
    return {module.path for module in modules if is_script(module, module.path in imported)}


def _reach(start: set[Path], links: list[tuple[Path, Path]]) -> set[Path]:
    reached, new = set(start), start
    while new := {target for source, target in links if source in new} - reached:
        reached |= new
    return reached


def _is_suspect(project: Project, path: Path, is_claimed: bool) -> bool:
    document = project.draft(path).document
    text = document.text if document else ""
    if any(word in text for word in _TELLING_WORDS):
        return True
    bare = _BARE_FROM.findall(text) if is_claimed or path.stem == "__init__" else ()
    if any(path.parent / name in layout(project).files for name in bare):
        return True
    return bool(_TELLING_LINE.search("\n" + text))


def _sign(module: Module, is_claimed: bool) -> _Sign:
    if module.project.draft(module.path).has_python2_syntax:
        return _Sign.FAILS_TO_LOAD
    if shows_python3(module):
        return _Sign.NONE
    imports = [(source, name) for source, name in names.absolute_imports(module) if name not in names.PLAIN_MODULES]
    lost = [statement for statement, name in imports if names.is_lost_import(module, statement, name)]
    if any(module.parent(source) is module.tree for source in lost):
        return _Sign.FAILS_TO_LOAD
    failing: list[ast.AST] = [
        *lost,
        *names.lost_builtins(module, names.DISTINCT_BUILTINS),
        *(call for call in module.calls(*_DICT_METHODS) if _is_dict_call(module, call)),
        *(name for name in module.names("print") if isinstance(getattr(module.parent(name), "op", None), ast.RShift)),
    ]
    if failing:
        return _Sign.FAILS_WHEN_RUN if _one_surely_runs(module, failing) else _Sign.LEFTOVER
    is_member = module.path.stem == "__init__" or (
        is_claimed and loading(module.project).get(module.path) == Loaded.IN_PACKAGE
    )
    is_bare = is_member and any(can_only_mean_sibling(module, statement) for statement, _ in imports)
    return _Sign.BARE_IMPORT if is_bare else _Sign.NONE


def _one_surely_runs(module: Module, nodes: list[ast.AST]) -> bool:
    """Whether calls lead to one of the nodes from the top of a file, behind no test, override or empty loop.

    The test of `__name__` counts only in a file that is imported too, where it may guard a forgotten self-test.
    """
    imported = {link.imported for link in import_links(module.project)}

    def callers(place: Site) -> list[Site | Mark]:
        where, node = place
        tests = [getattr(test, "left", test) for test, _ in conditions_of(where, node)]
        if any(where.path in imported or not is_name(test, "__name__") for test in tests):
            return []
        is_aside = any(where.enclosing(node, kind) for kind in (ast.Lambda, ast.Assert, ast.ExceptHandler))
        block, index = where.place_of(where.statement_of(node))
        is_aside = is_aside or not falls_through(block[:index])
        if is_aside or is_caught(where, node, {"NameError", "AttributeError"}):
            return []
        loops = [Site(where, loop.iter) for loop in where.ancestors(node) if isinstance(loop, ast.For)]
        if any(getattr(made.node, "elts", None) == [] for loop in loops for made in origins(loop, True)):
            return []
        if not (function := where.function_of(node)):
            return [Mark.END]
        cls = class_of_method(where, function)
        if cls and any(own_member(heir, function.name) for heir in subclasses(cls)):
            return []
        is_lazy = any(isinstance(part, ast.Yield) for part in walk(function))
        return [call.site for call in invocations(Site(where, function)) if not is_lazy or destinations(call.site)]

    return bool(follow((Site(module, node) for node in nodes), callers, until=lambda trail: trail.ends).ends)


def _is_dict_call(module: Module, call: ast.Call) -> bool:
    if not isinstance(call.func, ast.Attribute) or len(call.args) != (call.func.attr == "has_key"):
        return False
    may_be_other = is_defined_in_project(module, call.func.attr) or imports_library(module, "pandas")
    return not may_be_other and not handles_both(module, call, "AttributeError")


def can_only_mean_sibling(module: Module, statement: ast.Import | ast.ImportFrom) -> bool:
    """Whether `from block import leaky` in a package can only mean the `block.py` beside it."""
    if isinstance(statement, ast.Import) or statement.level or not (dotted := statement.module):
        return False
    project, first = module.project, dotted.partition(".")[0]
    folders = [place.parent for place in layout(project).by_name.get(first, ())]
    if first in sys.stdlib_module_names or first in LIBRARIES or folders != [module.path.parent]:
        return False
    if not (location := sibling(module, dotted)) or module.parent(statement) is not module.tree:
        return False
    source = project.module(path) if (path := layout(project).files.get(location)) else None
    if not source or changes_path(module) or any(name == dotted for _, name in names.absolute_imports(source)):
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
    if any(definition.returns or definition.args.kwonlyargs for definition in module.nodes(ast.FunctionDef)):
        return True
    if any(parameter.annotation for parameter in module.nodes(ast.arg)):
        return True
    if any(is_name(call.func, "super") and not call.args for call in module.calls("super")):
        return True
    was_repaired = module.project.draft(module.path).is_changed
    has_options = any(call.keywords for call in module.calls("print") if isinstance(call.func, ast.Name))
    return has_options and not was_repaired and "print_function" not in futures(module)


def _is_written_for_both(module: Module) -> bool:
    """`print_function` alone is a matter of taste; a version check, `six` or `int(n / 2)` is there for Python 3."""
    imported = {name.partition(".")[0] for _, name in names.absolute_imports(module)}
    if imported & {"six", "future", "past", "builtins"} or module.mentions("version_info", "NameError"):
        return True
    parts = [part for call in module.calls("int") for passed in call.args for part in walk(passed)]
    return any(isinstance(part, ast.BinOp) and isinstance(part.op, ast.Div) and integer(part.right) for part in parts)
