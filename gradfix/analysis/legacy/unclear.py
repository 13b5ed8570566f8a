"""Uses of a class that the source does not settle."""

import ast

from gradfix.analysis.classes import class_of_self
from gradfix.analysis.legacy.uses import class_uses
from gradfix.analysis.memo import per_round
from gradfix.analysis.module import Module, Site
from gradfix.analysis.project import Project
from gradfix.analysis.symbols import Package, global_meanings, meanings, module_at, qualified_name


def unclear_uses(cls: Site) -> list[Site]:
    """Places that may or may not mean the class: ambiguous or untraced names, and look-ups by a string."""
    assert isinstance(cls.node, ast.ClassDef)
    name = cls.node.name
    found = [each.site for each in class_uses(cls).instances if len(meanings(each.module, each.call.func)) > 1]
    for module in cls.project.modules_mentioning(name):
        untraced = [
            each for each in module.mentions(name) if isinstance(each.ctx, ast.Load) and not meanings(module, each)
        ]
        found += [Site(module, each) for each in untraced if not class_of_self(module, getattr(each, "value", each))]
    for namespace, key in _lookups(cls.project):
        if getattr(key.node, "value", name) == name or not isinstance(key.node, ast.Constant):
            found += [key] if cls in global_meanings(namespace, name) else []
    return found


@per_round(on_cycle=())
def _lookups(project: Project) -> list[tuple[Module, Site]]:
    """Each place that fetches a module's global by a string: the module, and the key."""
    found = []
    for word in ("getattr", "vars", "__dict__", "globals", "locals", "eval"):
        for module in project.modules_mentioning(word):
            for node in module.mentions(word):
                if lookup := _lookup_at(module, node):
                    owner, key = lookup
                    found += [
                        (each, Site(module, key)) for each in (_modules_meant(module, owner) if owner else [module])
                    ]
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


def _modules_meant(module: Module, node: ast.expr) -> list[Module]:
    if isinstance(node, ast.Subscript) and qualified_name(module, node.value) == "sys.modules":
        return [module]
    packages = [each for each in meanings(module, node) if isinstance(each, Package)]
    return [found for each in packages if (found := module_at(module, each))]


def unreadable_mentions(cls: Site) -> list[str]:
    """The files that hold the class's name but cannot be parsed."""
    assert isinstance(cls.node, ast.ClassDef)
    return [path.name for path in cls.project.mentioning(cls.node.name) if not cls.project.module(path)]
