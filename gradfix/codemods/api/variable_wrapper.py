"""GF220: calls of `Variable`."""

import ast
from collections.abc import Iterator

from gradfix.analysis.calls import callees, destinations, origins
from gradfix.analysis.module import Module, Site
from gradfix.analysis.tree import has_unpacking, is_name, is_none, last_name
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.variables.conditions import is_boolean
from gradfix.analysis.variables.detached import (
    FACTORIES,
    is_factory,
    is_graphless,
    is_tensor_data,
    is_unshared,
    memory_root,
    needs_no_detaching,
)
from gradfix.analysis.variables.wrappers import Wrapper, truth, wrappers
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.appending import with_arguments
from gradfix.rewrite.code import Code, expression, replace
from gradfix.rewrite.imports import spell
from gradfix.rewrite.pruning import prune_statements


@rule("GF220", "variable-wrapper", triggers=("Variable",))
def variable_wrapper(module: Module) -> Iterator[Diagnostic]:
    """`Variable(...)` has been deprecated since PyTorch 0.4.

    It is not a no-op: it returns a new tensor that is cut off from the graph, and with `requires_grad=True` a new leaf
    on the same memory. The wrapper goes where the tensor has no graph and nothing else holds it, such as a new tensor
    or a batch from a `DataLoader`. Elsewhere it becomes `.detach()`.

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
    """
    found = [each for each in wrappers(module).values() if _can_go(module, each)]
    needless = {each.call: each.data for each in found if each.data and _changes_nothing(module, each, each.data)}
    idle = {statement for call in needless if _only_rebinds(statement := module.statement_of(call), needless)}
    for wrapper in found:
        call, statement = wrapper.call, module.statement_of(wrapper.call)
        if statement in idle:
            edits = prune_statements(module, [each for each in module.block_of(statement) if each in idle])
        elif data := needless.get(call):
            edits = replace(module, call, "{}", data)
        else:
            edits = _spelled_out(module, wrapper)
        effect = "changes nothing here" if call in needless else "tensors do its work themselves"
        yield Diagnostic(call, f"`Variable` is deprecated, and {effect}.", Fix.safe(edits))


def _can_go(module: Module, wrapper: Wrapper) -> bool:
    if not wrapper.is_plain or _is_type_test(module, wrapper.call):
        return False
    return not wrapper.data or is_none(wrapper.data) or not _may_be_none(module, wrapper.data)


def _is_type_test(module: Module, call: ast.Call) -> bool:
    attempts = [each for each in module.ancestors(call) if isinstance(each, ast.Try)] if module.nodes(ast.Try) else []
    caught = [handler.type for each in attempts for handler in each.handlers if handler.type]
    return any(is_name(node, "TypeError") for each in caught for node in ast.walk(each))


def _may_be_none(module: Module, data: ast.expr) -> bool:
    if isinstance(data, ast.BinOp) or (isinstance(data, ast.Call) and memory_root(data) is not data):
        return False
    for _, node in origins(Site(module, data)):
        if last_name(node.func if isinstance(node, ast.Call) else node) in ("grad", "get", "getattr"):
            return True
    return values_of(module, data).seen_as(Kind.NONE)


def _changes_nothing(module: Module, wrapper: Wrapper, data: ast.expr) -> bool:
    if is_none(data) or truth(wrapper.requires_grad) is not False:
        return False
    if module.attribute_of(wrapper.call) == "detach":
        return True
    if _is_spare(module, data):
        return not (is_tensor_data(module, data) and _data_would_mislead(module, wrapper.call))
    return needs_no_detaching(module, wrapper.call)


def _is_spare(module: Module, data: ast.expr) -> bool:
    return is_unshared(module, data) and is_graphless(module, data)


def _data_would_mislead(module: Module, call: ast.Call) -> bool:
    """A bare `x.data` that is resized or given to a custom Function looks like a mistake, and would be repaired."""
    for where, use in destinations(Site(module, call)):
        parent = where.parent(use)
        if where.attribute_of(use) in ("resize_", "resize_as_", "set_"):
            return True
        if isinstance(parent, ast.Call) and any(each.applies for each in callees(where, parent)):
            return True
    return False


def _only_rebinds(statement: ast.stmt, needless: dict[ast.Call, ast.expr]) -> bool:
    """Whether the statement would be left as `x = x` or `x, y = x, y`."""
    if not isinstance(statement, ast.Assign) or len(statement.targets) != 1:
        return False
    targets, values = (
        [*each.elts] if isinstance(each, ast.Tuple) else [each] for each in (*statement.targets, statement.value)
    )
    left = [needless.get(each, each) if isinstance(each, ast.Call) else each for each in values]
    return len(targets) == len(left) and all(
        isinstance(target, ast.Name) and is_name(value, target.id) for target, value in zip(targets, left, strict=True)
    )


def _spelled_out(module: Module, wrapper: Wrapper) -> list[Edit]:
    call, data, flag = wrapper.call, wrapper.data, wrapper.requires_grad
    tensor: Code | ast.expr
    if not data or is_none(data):
        tensor = expression(module, "{}(0)", spell(module, "torch.empty", call))
    elif flag is None or truth(flag) is False or not _is_spare(module, data):
        tensor = expression(module, "{}.detach()", data)
    elif truth(flag) and _takes_requires_grad(module, data):
        assert isinstance(data, ast.Call)
        return replace(module, call, "{}", with_arguments(module, data, "requires_grad=True"))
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
    return is_one_line and is_factory(module, data) and all(each.arg != "requires_grad" for each in data.keywords)
