"""Whether anyone can tell a tensor from the new object that `Variable` makes for it."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import Mark, destinations, follow, origins
from gradfix.analysis.names import is_class, qualified_name
from gradfix.analysis.syntax import (
    Binding,
    Module,
    Site,
    assigned_value,
    assignment_targets,
    is_name,
    is_target,
    last_name,
    per_round,
    reaching,
    scope_of,
    uses_of,
    visible_bindings,
)
from gradfix.analysis.torch_ops import as_operation, has_inplace_name, operations_with
from gradfix.analysis.volatile import (
    SAME_MEMORY,
    SIZE_QUERIES,
    is_constructor,
    is_factory,
    is_under_no_grad,
    outermost_alias,
    wrappers,
)
from gradfix.codemods.api.variable_wrapper.exposure import is_tensor_data

_NEW_OBJECT = operations_with("new", "detached")
_CONTAINERS = ("tuple", "list", "dict", "partial", "Parameter")


def memory_root(node: ast.expr) -> ast.expr:
    """The expression whose memory the value may share: `x` for `x[0].cuda().zero_()`."""
    while True:
        match node:
            case ast.Subscript(value=inner):
                node = inner
            case ast.Call(func=ast.Attribute(value=inner, attr=name)) if name in SAME_MEMORY or has_inplace_name(name):
                node = inner
            case _:
                return node


@per_round(on_cycle=False)
def is_unshared(module: Module, node: ast.expr) -> bool:
    """Whether no other code will see this graphless tensor object, so that it does not matter what happens to it."""
    root = memory_root(node)
    if isinstance(root, ast.IfExp):
        return is_unshared(module, root.body) and is_unshared(module, root.orelse)
    if not isinstance(root, ast.Name):
        return _is_new_object(module, root)
    bindings = _own_bindings(module, root)
    if not bindings or not all(_runs_once_per_binding(module, root, binding) for binding in bindings):
        return False
    for binding in bindings:
        value = assigned_value(module, binding.node)
        if not value and not is_loaded_batch(module, binding.node):
            return False
        if not value or is_name(memory_root(value), root.id):
            continue
        if len(assignment_targets(module, value)) > 1 or not is_unshared(module, value):
            return False
    return all(_is_finished_with(module, use, root) for use in _other_uses(module, root, bindings))


def _is_new_object(module: Module, node: ast.expr) -> bool:
    if not isinstance(node, ast.Call):
        return isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare) or is_tensor_data(module, node)
    is_made = node in wrappers(module) or is_factory(module, node) or is_constructor(module, node)
    return is_made or (bool(as_operation(module, node)) and last_name(node.func) in _NEW_OBJECT)


def _only_reads(module: Module, use: ast.Name) -> bool:
    """Whether this use leaves nobody with the tensor object."""
    node = outermost_alias(module, use)
    parent = module.parent(node)
    if is_target(node):
        return True
    if isinstance(parent, ast.Attribute):
        if has_inplace_name(parent.attr) and (call := module.call_of(parent)):
            return isinstance(module.parent(call), ast.Expr)
        return not is_target(parent)
    if isinstance(parent, ast.Call):
        return parent in wrappers(module) or last_name(parent.func) in _NEW_OBJECT | {"len", "print"}
    if targets := assignment_targets(module, node):
        return all(is_name(target, use.id) for target in targets)
    return isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Compare | ast.Subscript)


def _runs_once_per_binding(module: Module, use: ast.Name, binding: Binding) -> bool:
    loops = [above for above in module.ancestors(use) if isinstance(above, ast.For | ast.While)]
    return scope_of(module, use) is binding.scope and all(module.contains(loop, binding.node) for loop in loops)


def _is_finished_with(module: Module, use: ast.Name, last: ast.Name) -> bool:
    if module.attribute_of(use) in SIZE_QUERIES or _are_alternatives(module, use, last):
        return True
    is_earlier = scope_of(module, use) is scope_of(module, last) and use.lineno < module.statement_of(last).lineno
    return is_earlier and _only_reads(module, use)


def _are_alternatives(module: Module, first: ast.AST, second: ast.AST) -> bool:
    """Whether the two stand in different branches of one `if`."""
    above_second = [second, *module.ancestors(second)]
    branch = next(above for above in module.ancestors(first) if above in above_second)
    children = [above for node in (first, second) for above in module.ancestors(node) if module.parent(above) is branch]
    if not isinstance(branch, ast.If):
        return False
    return any(child in branch.body for child in children) and any(child in branch.orelse for child in children)


def needs_no_detaching(module: Module, call: ast.Call) -> bool:
    """Whether the call's result is only measured, or computed with where no graph is recorded."""
    return follow([Site(module, call)], _to_aliases, until=lambda trail: trail.lost).is_complete


def _to_aliases(value: Site) -> Iterator[Site | Mark]:
    module, result = value.module, outermost_alias(*value)
    targets = assignment_targets(module, result)
    uses = destinations(Site(module, result))
    is_assigned_locally = bool(targets) and all(_is_local(module, target) for target in targets)
    if not all(isinstance(target, ast.Name) for target in targets) or not (uses or is_assigned_locally):
        yield Mark.LOST
    for where, use in uses:
        alias = outermost_alias(where, use)
        if alias not in (use, result) and assignment_targets(where, alias):
            yield Site(where, alias)
        elif where.attribute_of(use) not in SIZE_QUERIES and not (
            is_under_no_grad(where, use) and _is_operand(where, use)
        ):
            yield Mark.LOST


def _is_local(module: Module, target: ast.expr) -> bool:
    bindings = visible_bindings(module, last_name(target) or "", target)
    is_own = all(binding.scope is module.function_of(target) for binding in bindings)
    return bool(bindings) and is_own and not module.calls("locals")


def _is_operand(module: Module, use: ast.AST) -> bool:
    node = outermost_alias(module, use)
    parent = module.parent(node)
    if isinstance(getattr(node, "ctx", None), ast.Store):
        return False
    if isinstance(parent, ast.Attribute):
        return isinstance(parent.ctx, ast.Load) and not has_inplace_name(parent.attr) and "grad" not in parent.attr
    if isinstance(parent, ast.Call):
        return not _may_keep_arguments(module, parent)
    return isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Compare)


def _may_keep_arguments(module: Module, call: ast.Call) -> bool:
    if isinstance(module.parent(call), ast.Expr) or last_name(call.func) in _CONTAINERS:
        return True
    return any(map(is_class, origins(Site(module, call.func))))


def _own_bindings(module: Module, name: ast.Name) -> list[Binding]:
    """The bindings that `name` may read, with those that `x = x.cuda()` passes on."""
    bindings = list(reaching(module, name))
    for binding in bindings:
        value = assigned_value(module, binding.node)
        if value and isinstance(root := memory_root(value), ast.Name) and root.id == name.id:
            bindings += [earlier for earlier in reaching(module, root) if earlier not in bindings]
    return bindings


def _other_uses(module: Module, name: ast.Name, bindings: list[Binding]) -> list[ast.Name]:
    return [use for binding in bindings for use in uses_of(module, binding) if use is not name]


def is_loaded_batch(module: Module, target: ast.AST) -> bool:
    """Whether a loop takes the target from a `DataLoader`."""
    while isinstance(parent := module.parent(target), ast.Tuple | ast.List):
        target = parent
    if not isinstance(parent, ast.For):
        return False
    source = parent.iter
    while isinstance(source, ast.Call) and last_name(source.func) in ("enumerate", "tqdm", "iter") and source.args:
        source = source.args[0]
    found = origins(Site(module, source), True)
    names = [qualified_name(where, node.func) if isinstance(node, ast.Call) else None for where, node in found]
    return bool(names) and all(name and name.startswith("torch.") and name.endswith(".DataLoader") for name in names)
