"""Uses of a class that the source does not settle."""

import ast
import sys
from pathlib import Path

from gradfix.analysis.functions import class_uses
from gradfix.analysis.graph import origins
from gradfix.analysis.names import (
    LIBRARIES,
    External,
    Package,
    class_of_self,
    global_meanings,
    meanings,
    module_at,
    qualified_name,
)
from gradfix.analysis.syntax import Module, Project, Site, called_name, per_round, per_run
from gradfix.source.document import may_hold_word

_IMPORTERS = ("import_module", "__import__")
_KNOWN = LIBRARIES | sys.stdlib_module_names


def unclear_uses(cls: Site) -> list[Site]:
    """Places that may or may not mean the class: ambiguous or untraced names, and look-ups by a string."""
    assert isinstance(cls.node, ast.ClassDef)
    name = cls.node.name
    found = [made.site for made in class_uses(cls).instances if len(meanings(made.module, made.call.func)) > 1]
    for module in cls.project.modules_mentioning(name):
        untraced = [use for use in module.mentions(name) if isinstance(use.ctx, ast.Load) and _is_untraced(module, use)]
        found += [Site(module, use) for use in untraced if not class_of_self(module, getattr(use, "value", use))]
        found += _named_by_string(module, cls, name)
    for namespace, key in _lookups(cls.project):
        if getattr(key.node, "value", name) == name or not isinstance(key.node, ast.Constant):
            # A module that is imported by a computed name may be any, so blame only a class that has no other use.
            may_mean = cls in global_meanings(namespace, name) if namespace else not class_uses(cls).instances
            found += [key] if may_mean else []
    return found


def _is_untraced(module: Module, use: ast.expr) -> bool:
    """An import that leads nowhere in the project may still find the class, installed under another package's name."""
    found = meanings(module, use)
    return all(isinstance(symbol, External) and symbol.name.partition(".")[0] not in _KNOWN for symbol in found)


def _named_by_string(module: Module, cls: Site, name: str) -> list[Site]:
    """The strings that spell the class's name, if the project can fetch classes in ways that cannot be followed."""
    if not cls.project.has_name(*_IMPORTERS, "__subclasses__", "getmembers"):
        return []
    strings = [constant for constant in module.nodes(ast.Constant) if constant.value == name]
    exports = {module.statement_of(name) for name in module.names("__all__")}
    return [Site(module, string) for string in strings if module.statement_of(string) not in exports]


@per_round(on_cycle=())
def _lookups(project: Project) -> list[tuple[Module | None, Site]]:
    """Each place that fetches a module's global by a string: the module (None if it may be any), and the key."""
    found: list[tuple[Module | None, Site]] = []
    for word in ("getattr", "vars", "__dict__", "globals", "locals", "eval"):
        for module in project.modules_mentioning(word):
            for owner, key in filter(None, (_lookup_at(module, node) for node in module.mentions(word))):
                found += [(namespace, Site(module, key)) for namespace in _modules_meant(module, owner)]
    return found


def _lookup_at(module: Module, node: ast.Name | ast.Attribute) -> tuple[ast.expr | None, ast.AST] | None:
    """The namespace (None for the file's own) and the key."""
    match module.call_of(node) or node, module.parent(module.call_of(node) or node):
        case ast.Call(ast.Name("getattr"), [owner, key, *_]), _:
            return owner, key
        case ast.Call(ast.Name("eval"), [key, *_]), _:
            return None, key
        case ((ast.Attribute(owner, "__dict__") | ast.Call(ast.Name("vars"), [owner])), ast.Subscript(slice=key)):
            return owner, key
        case ast.Call(ast.Name("globals" | "locals")), ast.Subscript(slice=key) | (ast.Attribute(attr="get") as key):
            return None, key
    return None


def _modules_meant(module: Module, node: ast.expr | None) -> list[Module | None]:
    if not node or (isinstance(node, ast.Subscript) and qualified_name(module, node.value) == "sys.modules"):
        return [module]
    if module.mentions(*_IMPORTERS) and any(called_name(made) in _IMPORTERS for _, made in origins(Site(module, node))):
        return [None]
    packages = [meaning for meaning in meanings(module, node) if isinstance(meaning, Package)]
    return [found for package in packages if (found := module_at(module, package))]


def unreadable_mentions(cls: Site) -> list[str]:
    """The files that hold the class's name but cannot be parsed, and the parts of the project that cannot be read."""
    assert isinstance(cls.node, ast.ClassDef)
    project = cls.project
    unparsed = [path for path in project.mentioning(cls.node.name) if not project.module(path)]
    unread = [path for path in _unread_paths(project) if may_hold_word(path, cls.node.name)]
    return [path.name for path in (*unparsed, *unread)]


@per_run
def _unread_paths(project: Project) -> list[Path]:
    return [path for path in project.paths if not project.draft(path).document]
