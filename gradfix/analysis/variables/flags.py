"""The places that set, clear or read a tensor's `volatile` flag."""

import ast

from gradfix.analysis.calls import classes_of
from gradfix.analysis.classes import class_of_self
from gradfix.analysis.memo import per_round
from gradfix.analysis.module import Module, Site
from gradfix.analysis.project import Project
from gradfix.analysis.symbols import meanings, qualified_name
from gradfix.analysis.tree import last_name
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.variables.wrappers import wrappers

_OPTIONS = frozenset({"args", "opt", "opts", "options", "cfg", "config", "params", "flags", "FLAGS", "settings"})


def is_tensor_flag(module: Module, node: ast.Attribute) -> bool:
    """Whether `x.volatile` is the flag of a tensor, and not an option or a field of something else."""
    values = values_of(module, node.value)
    if values.seen_as(Kind.TENSOR):
        return True
    if not values.seen_as(Kind.UNKNOWN) and values.each:
        return False
    if last_name(node.value) in _OPTIONS or classes_of(Site(module, node.value)) or qualified_name(module, node.value):
        return False
    is_class = any(
        isinstance(each, Site) and isinstance(each.node, ast.ClassDef) for each in meanings(module, node.value)
    )
    return not is_class and "torch" in module.text and not _has_own_field(module.project)


@per_round(on_cycle=False)
def _has_own_field(project: Project) -> bool:
    for module in project.modules_mentioning("volatile"):
        if any(class_of_self(module, each.value) for each in module.attributes("volatile")):
            return True
        declared = [
            *module.names("volatile"),
            *(each for each in module.nodes(ast.FunctionDef) if each.name == "volatile"),
        ]
        if any(isinstance(module.parent(module.statement_of(each)), ast.ClassDef) for each in declared):
            return True
    return False


def assigned_flag(module: Module, statement: ast.AST) -> ast.Attribute | None:
    """`x.volatile`, if the statement assigns to that alone."""
    match statement:
        case ast.Assign(targets=[ast.Attribute(attr="volatile") as target]) if is_tensor_flag(module, target):
            return target
    return None


def flags_in(module: Module) -> list[ast.Call | ast.Assign]:
    """Each `Variable(..., volatile=flag)` and `x.volatile = flag`."""
    statements = [module.parent(each) for each in module.attributes("volatile")]
    return [
        *(each.call for each in wrappers(module).values() if each.volatile),
        *(each for each in statements if isinstance(each, ast.Assign) and assigned_flag(module, each)),
    ]
