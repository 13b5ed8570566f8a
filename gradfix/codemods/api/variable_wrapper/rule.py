"""GF220: calls of `Variable`."""

import ast
from collections.abc import Iterator

from gradfix.analysis.graph import origins
from gradfix.analysis.names import is_torch_call
from gradfix.analysis.syntax import Module, Site, has_unpacking, is_name, is_none, last_name, visible_bindings
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.volatile import FACTORIES, Wrapper, is_boolean, is_factory, truth, wrappers
from gradfix.codemods.api.variable_wrapper.edits import Edits, is_reshaped_elsewhere
from gradfix.codemods.api.variable_wrapper.exposure import is_reshaped_later, would_expose_data
from gradfix.codemods.api.variable_wrapper.graphless import edits_of, is_graphless, was_plain_tensor
from gradfix.codemods.api.variable_wrapper.sharing import is_loaded_batch, is_unshared, memory_root, needs_no_detaching
from gradfix.codemods.api.volatile_flag.groups import volatile_groups
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.assignments import dropped_assignments
from gradfix.rewrite.code import Code, expression, replace
from gradfix.rewrite.imports import spell
from gradfix.rewrite.lists import named, with_arguments


@rule("GF220", "variable-wrapper", triggers=("Variable",), turn=Turn.AFTER_FIXES)
def variable_wrapper(module: Module) -> Iterator[Diagnostic]:
    """`Variable(...)` has been deprecated since PyTorch 0.4.

    It is not a no-op: it returns a new tensor that is cut off from the graph, and with `requires_grad=True` a new leaf
    on the same memory. The wrapper goes where the tensor is proved to have no graph, as a constant or a batch from a
    `DataLoader` is, and no edit could tell the two objects apart. Code that is stated to be older than 0.4 needs no
    proof, since `Variable` then refused anything with a graph. It also goes where the result is only measured, or
    used under `no_grad`. Elsewhere it becomes `.detach()`. An assignment that would be left as `x = x` or `x_var = x`
    goes too.

    Before:

    ```python
    import torch
    from torch.autograd import Variable

    def score(critic, fake):
        noise = Variable(torch.randn(8, 2))
        scale = Variable(torch.ones(2), requires_grad=True)
        return critic(Variable(fake) * scale + noise)
    ```

    After:

    ```python
    import torch
    from torch.autograd import Variable

    def score(critic, fake):
        noise = torch.randn(8, 2)
        scale = torch.ones(2, requires_grad=True)
        return critic(fake.detach() * scale + noise)
    ```

    A call stays if its argument may be `None` (which gives an empty tensor), if `*` or `**` hides its arguments, or if
    the code catches its `TypeError`. One with a `volatile` flag waits for GF222. GF221 removes the import.
    In `if torch.is_tensor(x): x = Variable(x)` the cut was probably never meant, so the wrapper's removal is an unsafe
    fix.
    """
    plain = [wrapper for wrapper in wrappers(module).values() if wrapper.is_plain]
    busy = _scopes_awaiting_no_grad(module) if plain else set()
    found = [wrapper for wrapper in plain if module.function_of(wrapper.call) not in busy and _can_go(module, wrapper)]
    needless = {
        wrapper.call: wrapper.data
        for wrapper in found
        if wrapper.data and _changes_nothing(module, wrapper, wrapper.data)
    }
    dropped = dropped_assignments(module, needless)
    for wrapper in found:
        call = wrapper.call
        if call not in needless and wrapper.data and _is_meant_for_plain_tensors(module, wrapper, wrapper.data):
            message = "`torch.is_tensor` was false for a Variable before PyTorch 0.4, so this cut no graph then."
            yield Diagnostic(call, message, Fix.unsafe(replace(module, call, "{}", wrapper.data)))
            continue
        if data := needless.get(call):
            edits = dropped.get(call) or _as_list(module, call, data) or replace(module, call, "{}", data)
        else:
            edits = _spelled_out(module, wrapper)
        effect = "changes nothing here" if call in needless else "tensors do its work themselves"
        yield Diagnostic(call, f"`Variable` is deprecated, and {effect}.", Fix.safe(edits))


def _scopes_awaiting_no_grad(module: Module) -> set[ast.AST | None]:
    """Less has to be detached once GF222 has switched gradients off."""
    if "volatile" not in module.text or module.project.is_ignored(module.path, "GF222"):
        return set()
    groups = [group for group in volatile_groups(module.project).values() if not group.doubt]
    firsts = [block.statements[0] for group in groups for block in group.blocks if block.module is module]
    return {first if isinstance(first, ast.FunctionDef) else module.function_of(first) for first in firsts}


def _can_go(module: Module, wrapper: Wrapper) -> bool:
    if _is_type_test(module, wrapper.call):
        return False
    return not wrapper.data or is_none(wrapper.data) or not _may_be_none(module, wrapper.data)


def _is_type_test(module: Module, call: ast.Call) -> bool:
    attempts = (
        [above for above in module.ancestors(call) if isinstance(above, ast.Try)] if module.nodes(ast.Try) else []
    )
    caught = [handler.type for attempt in attempts for handler in attempt.handlers if handler.type]
    return any(is_name(node, "TypeError") for caught_type in caught for node in ast.walk(caught_type))


def _may_be_none(module: Module, data: ast.expr) -> bool:
    found = [origin for origin in origins(Site(module, data)) if not _is_plainly_a_tensor(*origin)]
    names = [last_name(node.func if isinstance(node, ast.Call) else node) for _, node in found]
    if any(name in ("grad", "get", "getattr") for name in names):
        return True
    return bool(found) and values_of(module, data).seen_as(Kind.NONE)


def _is_plainly_a_tensor(module: Module, node: ast.AST) -> bool:
    """The common cases, which spare the value analysis."""
    if isinstance(node, ast.Call):
        return memory_root(node) is not node or is_torch_call(module, node) or last_name(node.func) in ("clone", "new")
    return isinstance(node, ast.BinOp) or is_loaded_batch(module, node)


def _changes_nothing(module: Module, wrapper: Wrapper, data: ast.expr) -> bool:
    if is_none(data) or truth(wrapper.requires_grad) is not False:
        return False
    if module.attribute_of(wrapper.call) == "detach":
        return True
    # `unsqueeze_` and its kin change the object, which would then be the variable's too.
    if isinstance(data, ast.Name) and is_reshaped_later(module, wrapper.call):
        return False
    is_needless = needs_no_detaching(module, wrapper.call) or _is_plain_alias(module, wrapper.call, data)
    return is_needless and not would_expose_data(module, wrapper.call, data)


def _is_plain_alias(module: Module, call: ast.Call, data: ast.expr) -> bool:
    """Whether there is no graph to cut, and nobody can tell the new object from the old one."""
    if is_graphless(module, data):
        if is_unshared(module, data):
            return True
        return edits_of(module, call) is Edits.NONE and not is_reshaped_elsewhere(module, call, data)
    return was_plain_tensor(module, data) and edits_of(module, call) is Edits.NONE


def _is_meant_for_plain_tensors(module: Module, wrapper: Wrapper, data: ast.expr) -> bool:
    """`if torch.is_tensor(x): x = Variable(x)`."""
    if not isinstance(data, ast.Name) or truth(wrapper.requires_grad) is not False:
        return False
    branch = module.parent(wrapper.call)
    branch = branch if isinstance(branch, ast.IfExp) else module.parent(module.statement_of(wrapper.call))
    match branch:
        case ast.If(test=ast.Call(func=func, args=[tested])) | ast.IfExp(test=ast.Call(func=func, args=[tested])):
            body = branch.body if isinstance(branch.body, list) else [branch.body]
            is_guarded = any(module.contains(statement, wrapper.call) for statement in body)
            return is_guarded and last_name(func) == "is_tensor" and is_name(tested, data.id)
    return False


def _is_spare(module: Module, call: ast.Call, data: ast.expr) -> bool:
    return is_unshared(module, data) and is_graphless(module, data) and not would_expose_data(module, call, data)


def _as_list(module: Module, call: ast.Call, data: ast.expr) -> list[Edit]:
    """`[Variable(x) for x in xs]` becomes `list(xs)`."""
    match copy := module.parent(call):
        case ast.ListComp(_, [ast.comprehension(ast.Name(name), items, [], 0)]) if is_name(data, name):
            if isinstance(items, ast.List):
                return replace(module, copy, "{}", items)
            return [] if visible_bindings(module, "list", copy) else replace(module, copy, "list({})", items)
    return []


def _spelled_out(module: Module, wrapper: Wrapper) -> list[Edit]:
    call, data, flag = wrapper.call, wrapper.data, wrapper.requires_grad
    tensor: Code | ast.expr
    if not data or is_none(data):
        tensor = expression(module, "{}(0)", spell(module, "torch.empty", call))
    elif flag is None or truth(flag) is False or not _is_spare(module, call, data):
        tensor = expression(module, "{}.detach()", data)
    elif truth(flag) and _takes_requires_grad(module, data):
        assert isinstance(data, ast.Call)
        return replace(module, call, "{}", with_arguments(module, data, named(module, "requires_grad", "True")))
    else:
        tensor = data
    if flag is None or truth(flag) is False:
        return replace(module, call, "{}", tensor)
    if truth(flag):
        return replace(module, call, "{}.requires_grad_()", tensor)
    template = "{}.requires_grad_({})" if is_boolean(module, flag) else "{}.requires_grad_(bool({}))"
    return replace(module, call, template, tensor, flag)


def _takes_requires_grad(module: Module, data: ast.expr) -> bool:
    if not isinstance(data, ast.Call) or last_name(data.func) not in FACTORIES or has_unpacking(data):
        return False
    is_one_line = data.lineno == data.end_lineno
    return is_one_line and is_factory(module, data) and all(named.arg != "requires_grad" for named in data.keywords)
