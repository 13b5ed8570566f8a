"""GF127. Splits `forward` into the form that `torch.func` needs."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import class_uses, result_lengths, written_methods
from gradfix.analysis.memory import Alias, mutations, reads_only_metadata
from gradfix.analysis.names import AutogradFunction, Method, relatives
from gradfix.analysis.syntax import (
    Binding,
    Module,
    Site,
    binding_of,
    code_statements,
    is_target,
    reaching,
    unused_name,
    uses_after,
    uses_of,
    walk,
)
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.lists import set_parameters
from gradfix.rewrite.statements import insert_definition_after, remove_statements


class _Obstacle(Exception):
    """Why `forward` cannot be split."""


@rule("GF127", "setup-context", triggers=("forward",), default=False, turn=Turn.LATE)
def setup_context(module: Module) -> Iterator[Diagnostic]:
    """A Function has no `setup_context`, which `torch.func` needs. Off by default.

    `torch.func.grad`, `vjp` and `jacrev` refuse a `forward` that takes `ctx`. The split form makes each call of `apply`
    slower, since PyTorch then binds the arguments to the signature in Python, so select this rule only for Functions
    that such transforms run. It needs PyTorch 2.0. For `vmap`, also set `generate_vmap_rule = True` or write `vmap`.

    Before:

    ```python
    from torch.autograd import Function

    class Scale(Function):
        @staticmethod
        def forward(ctx, x, factor):
            ctx.factor = factor
            return x * factor

        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.factor, None
    ```

    After:

    ```python
    from torch.autograd import Function

    class Scale(Function):
        @staticmethod
        def forward(x, factor):
            return x * factor

        @staticmethod
        def setup_context(ctx, inputs, output):
            x, factor = inputs
            ctx.factor = factor

        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.factor, None
    ```

    `setup_context` sees only the inputs and the results. A Function that keeps an intermediate is reported: return it
    as a further result, or compute it again in `backward`.
    """
    for function, forward in written_methods(module, "forward"):
        if not forward.is_static or not forward.context or function.may_have_setup_context or function.adapter:
            continue
        problem = f"`{function.name}` has no `setup_context`, so `torch.func` refuses it"
        try:
            edits = _split(function, forward)
        except _Obstacle as obstacle:
            yield Diagnostic(forward.node, f"{problem}; split `forward` by hand, since {obstacle}.")
        else:
            note = "A Function with `setup_context` costs more in each call of `apply`."
            yield Diagnostic(forward.node, f"{problem}.", Fix.safe(edits), note)


def _split(function: AutogradFunction, forward: Method) -> list[Edit]:
    assert forward.context
    module, arguments = forward.module, forward.node.args
    _check_class(function, forward)
    holders = dict.fromkeys(_holder(forward, use) for use in uses_after(module, forward.context))
    moved = sorted(holders, key=module.span)
    copied, result = _needed_beside(forward, moved)
    inputs, output = (unused_name(module, name, forward.node) for name in ("inputs", "output"))
    names = [parameter.arg for parameter in forward.parameters]
    names += [f"*{arguments.vararg.arg}"] if arguments.vararg else []
    lines = [f"{', '.join(names)}{',' * (len(names) == 1)} = {inputs}"] * bool(moved and names)
    lines += [f"{result} = {output}"] * bool(result)
    lines += [_text(module, statement) for statement in sorted({*copied, *moved}, key=module.span)]
    body = "\n".join(lines or ["pass"]).replace("\n", "\n    ")
    method = f"@staticmethod\ndef setup_context({forward.context.arg}, {inputs}, {output}):\n    {body}"
    idle = [statement for statement in copied if _serves_only(module, statement, [*copied, *moved])]
    return [
        *set_parameters(module, forward.node, [*forward.parameters, *filter(None, [arguments.vararg])]),
        *remove_statements(module, *idle, *moved),
        *insert_definition_after(module, forward.node, method),
    ]


def _check_class(function: AutogradFunction, forward: Method) -> None:
    module, arguments = forward.module, forward.node.args
    if len(forward.node.decorator_list) > 1 or forward.instance or arguments.kwonlyargs or arguments.kwarg:
        raise _Obstacle("its decorators or keywords would need a change too")
    members = [use.module.attribute_of(use.node) for use in class_uses(function.cls).members]
    if len(relatives(function.cls)) > 1 or "forward" in members or arguments.posonlyargs:
        raise _Obstacle("other code depends on its signature")
    # `apply` then fills in the defaults, and wants a gradient for each.
    gradients = [ending.value for ending in function.backward.returns if ending.value] if function.backward else []
    lengths = {length for value in gradients for length in result_lengths(Site(module, value))}
    if arguments.defaults and any(length < len(forward.parameters) for length in lengths):
        raise _Obstacle("`backward` would need a gradient for each default")


def _holder(forward: Method, context: ast.Name) -> ast.stmt:
    """The statement of `forward`'s own block that tells the context something, and does nothing else."""
    module = forward.module
    holder = next(statement for statement in forward.node.body if module.contains(statement, context))
    tells = [node for node in walk(holder) if isinstance(node, ast.stmt) and not isinstance(node, ast.If)]
    if not all(_only_tells(context.id, statement) for statement in tells):
        raise _Obstacle(f"line {context.lineno} does more with `{context.id}` than store in it")
    if any(ending.lineno < holder.lineno for ending in forward.returns):
        raise _Obstacle("it may return before the context is filled")
    return holder


def _only_tells(context: str, statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Tuple(targets)]) | ast.Assign(targets):
            return all(ast.unparse(target).rpartition(".")[0] == context for target in targets)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), name))):
            return owner == context and name != "mark_dirty"
    return False


def _needed_beside(forward: Method, moved: list[ast.stmt]) -> tuple[list[ast.stmt], str]:
    """The assignments of sizes that the moved statements read, and the names of the results if they read those."""
    module, needed, result = forward.module, list(moved), ""
    last = code_statements(forward.node)[-1]
    returned = last.value if isinstance(last, ast.Return) and forward.returns == [last] else None
    results = returned.elts if isinstance(returned, ast.Tuple) else [returned]
    names = [item.id if isinstance(item, ast.Name) else "_" for item in results]
    given = [reaching(module, item) for item in results if isinstance(item, ast.Name)]
    for statement in needed:
        _check_calls(forward, statement)
        for name in (node for node in walk(statement) if isinstance(node, ast.Name) and not is_target(node)):
            bindings = [binding for binding in reaching(module, name) if binding.scope is forward.node]
            if not bindings or _is_untouched_input(module, bindings):
                continue
            if bindings in given and not any(isinstance(item, ast.Starred) for item in results):
                result = ", ".join(names) + "," * (isinstance(returned, ast.Tuple) and len(names) == 1)
            elif len(bindings) == 1 and (source := _assignment_of_sizes(forward, bindings[0])):
                needed += [] if source in needed else [source]
            else:
                raise _Obstacle(f"`{name.id}` is neither an input as it came nor a result")
    if result and not set(names).isdisjoint(parameter.arg for parameter in forward.parameters):
        raise _Obstacle("a result has the name of an input")
    return needed[len(moved) :], result


def _check_calls(forward: Method, statement: ast.stmt) -> None:
    """Another call might draw a random number, or have some other effect."""
    module = forward.module
    for call in (node for node in walk(statement) if isinstance(node, ast.Call)):
        operand = call.func.value if isinstance(call.func, ast.Attribute) else next(iter(call.args), call)
        is_told = not isinstance(module.parent(call), ast.expr | ast.Assign | ast.If)
        if not is_told and not reads_only_metadata(module, operand):
            raise _Obstacle(f"`{module.brief(call)}` is neither an input nor a result")


def _is_untouched_input(module: Module, bindings: list[Binding]) -> bool:
    first = bindings[0].node
    return len(bindings) == 1 and isinstance(first, ast.arg) and not mutations(Alias(module, first))


def _assignment_of_sizes(forward: Method, binding: Binding) -> ast.stmt | None:
    """`n, c = x.shape`, which can be worked out again."""
    module, statement = forward.module, forward.module.statement_of(binding.node)
    if not isinstance(statement, ast.Assign) or statement not in forward.node.body:
        return None
    reads = [node for node in walk(statement.value) if isinstance(node, ast.Name) and reaching(module, node)]
    return statement if all(reads_only_metadata(module, name) for name in reads) else None


def _serves_only(module: Module, statement: ast.stmt, users: list[ast.stmt]) -> bool:
    bindings = filter(None, (binding_of(module, node) for node in walk(statement) if is_target(node)))
    uses = [use for binding in bindings for use in uses_of(module, binding)]
    return all(any(module.contains(user, use) for user in users) for use in uses)


def _text(module: Module, statement: ast.stmt) -> str:
    """A simple statement as it is written. One over several lines is laid out anew."""
    source = module.source(statement)
    return ast.unparse(statement) if "\n" in source else source
