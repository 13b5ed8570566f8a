"""Which scope a name belongs to, and what binds it there."""

import ast
from collections import defaultdict
from dataclasses import dataclass

from gradfix.analysis.syntax.memo import per_module
from gradfix.analysis.syntax.module import Module
from gradfix.analysis.syntax.tree import Comprehension, FunctionNode, last_name

_SCOPES = {
    ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda,
    ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp,
}  # fmt: skip
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.NamedExpr)


@dataclass(slots=True, eq=False)
class Binding:
    """One place that gives a name a value. `node` is a Name, a parameter, an import alias, a `def` or a `class`."""

    name: str
    node: ast.AST
    scope: ast.AST


def scope_of(module: Module, node: ast.AST) -> ast.AST:
    """The module, class, function or comprehension in which `node` is evaluated."""
    if found := module.scopes.get(node):
        return found
    parents = module.parents
    child = below = node
    while type(parent := parents[child]) not in _SCOPES or not (
        isinstance(child, ast.stmt) or _is_inside(parent, child, below)
    ):
        below, child = child, parent
    module.scopes[node] = parent
    return parent


def _is_inside(scope: ast.AST, child: ast.AST, grandchild: ast.AST) -> bool:
    """Decorators, defaults, bases and a comprehension's first iterable are evaluated outside."""
    if isinstance(scope, ast.Module):
        return True
    if isinstance(scope, Comprehension):
        return child is not scope.generators[0] or grandchild is not scope.generators[0].iter
    if isinstance(child, ast.arguments):
        return isinstance(grandchild, ast.arg)
    return isinstance(scope, ast.Lambda)


def alias_name(alias: ast.alias) -> str:
    """The name that an import binds."""
    return alias.asname or alias.name.partition(".")[0]


@per_module
def other_binders(module: Module) -> dict[str, list[ast.AST]]:
    """The nodes, other than plain names, that bind each name."""
    binders: dict[str, list[ast.AST]] = defaultdict(list)
    for parameter in module.nodes(ast.arg):
        binders[parameter.arg].append(parameter)
    for alias in module.nodes(ast.alias):
        binders[alias_name(alias)].append(alias)
    for kind in (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler, ast.MatchAs, ast.MatchStar):
        for node in module.nodes(kind):
            binders[getattr(node, "name", None) or ""].append(node)
    return binders


@per_module
def _declarations(module: Module) -> dict[tuple[ast.AST, str], ast.AST]:
    statements: list[ast.Global | ast.Nonlocal] = [*module.nodes(ast.Global), *module.nodes(ast.Nonlocal)]
    return {(scope_of(module, statement), name): statement for statement in statements for name in statement.names}


@per_module
def bindings_by_scope(module: Module, name: str) -> dict[ast.AST, list[Binding]]:
    """Every binding of `name` in the file."""
    stores = [node for node in module.names(name) if type(node.ctx) is ast.Store and not _only_declares(module, node)]
    found: dict[ast.AST, list[Binding]] = {}
    declarations, nonlocals = _declarations(module), []
    for node in (*other_binders(module).get(name, ()), *stores):
        scope = scope_of(module, node)
        while isinstance(scope, Comprehension) and isinstance(module.parent(node), ast.NamedExpr):
            scope = scope_of(module, scope)
        declared = declarations.get((scope, name))
        if isinstance(declared, ast.Nonlocal):
            nonlocals.append((node, scope))
        else:
            scope = module.tree if declared else scope
            found.setdefault(scope, []).append(Binding(name, node, scope))
    for node, scope in nonlocals:
        owner = next((above for above in module.ancestors(scope) if above in found), module.tree)
        found.setdefault(owner, []).append(Binding(name, node, owner))
    return found


def _only_declares(module: Module, name: ast.Name) -> bool:
    parent = module.parents[name]
    return type(parent) is ast.AnnAssign and parent.value is None


def bindings_in(module: Module, scope: ast.AST, name: str) -> list[Binding]:
    return bindings_by_scope(module, name).get(scope, [])


def binding_of(module: Module, node: ast.AST) -> Binding | None:
    """The binding that a stored name, parameter, alias, `def` or `class` makes."""
    name = alias_name(node) if isinstance(node, ast.alias) else getattr(node, "arg", getattr(node, "name", None))
    return _bindings_by_node(module, name or last_name(node) or "").get(node)


@per_module
def _bindings_by_node(module: Module, name: str) -> dict[ast.AST, Binding]:
    return {binding.node: binding for bindings in bindings_by_scope(module, name).values() for binding in bindings}


def visible_bindings(module: Module, name: str, at: ast.AST) -> list[Binding]:
    """All bindings of the variable that `name` would mean at a node; none for a builtin or a star import."""
    found = bindings_by_scope(module, name)
    if not found:
        return []
    scope = first = scope_of(module, at)
    if scope in found:
        return found[scope]
    while scope is not module.tree and not isinstance(_declarations(module).get((scope, name)), ast.Global):
        if scope in found and (scope is first or not isinstance(scope, ast.ClassDef)):
            return found[scope]
        scope = scope_of(module, scope)
    return found.get(module.tree, [])


def assigned_value(module: Module, target: ast.AST) -> ast.expr | None:
    """The expression that a plain assignment gives to `target`, also within `a, b = x, y`."""
    parent = module.parent(target)
    if isinstance(parent, _ASSIGNMENTS):
        return parent.value if parent.value is not target else None
    if isinstance(parent, ast.Tuple | ast.List) and isinstance(parent.ctx, ast.Store):
        whole = assigned_value(module, parent)
        if isinstance(whole, ast.Tuple | ast.List) and _match_one_to_one(parent.elts, whole.elts):
            return next(value for part, value in zip(parent.elts, whole.elts, strict=True) if part is target)
    return None


def assignment_targets(module: Module, value: ast.AST) -> list[ast.expr]:
    """What `value` is assigned to, also within `a, b = x, y`."""
    parent = module.parent(value)
    if isinstance(parent, ast.Assign) and parent.value is value:
        return parent.targets
    if isinstance(parent, ast.AnnAssign | ast.NamedExpr) and parent.value is value:
        return [parent.target]
    if isinstance(parent, ast.Tuple | ast.List) and isinstance(value, ast.expr):
        wholes = [target for target in assignment_targets(module, parent) if isinstance(target, ast.Tuple | ast.List)]
        return [whole.elts[parent.elts.index(value)] for whole in wholes if _match_one_to_one(whole.elts, parent.elts)]
    return []


def _match_one_to_one(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    return len(targets) == len(values) and not any(isinstance(target, ast.Starred) for target in targets + values)


@per_module
def _returns_by_function(module: Module) -> dict[ast.AST, list[ast.Return]]:
    found = defaultdict(list)
    for statement in module.nodes(ast.Return):
        found[scope_of(module, statement)].append(statement)
    return found


def returns_of(module: Module, function: FunctionNode) -> list[ast.Return]:
    """The function's own `return` statements, without those of functions inside it."""
    return _returns_by_function(module).get(function, [])


def unused_name(module: Module, wanted: str, within: ast.AST | None = None) -> str:
    """`wanted`, with underscores added until no code in `within` (by default the file) uses it."""
    within = within or module.tree
    while any(module.contains(within, use) for use in (*module.names(wanted), *other_binders(module).get(wanted, ()))):
        wanted += "_"
    return wanted
