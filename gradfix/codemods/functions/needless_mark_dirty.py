"""GF113."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import (
    builds_graph,
    has_all_callers_in_sight,
    input_aliases,
    is_left_to_forward,
    outputs,
    passed_to,
    returned_inputs,
    written_methods,
)
from gradfix.analysis.gradients import makes_leaf
from gradfix.analysis.graph import Invocation, applications, origins
from gradfix.analysis.memory import Alias, Link, aliases, aliases_with_helpers, is_observed, mutations, receivers
from gradfix.analysis.names import AutogradFunction, Method
from gradfix.analysis.syntax import Module, Site, always_precedes, facts_at, last_name, may_follow
from gradfix.analysis.torch_ops import library_name
from gradfix.analysis.values import Kind, values_of
from gradfix.codemods.functions._first_copy import copy_point
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import call_method
from gradfix.rewrite.lists import remove_arguments
from gradfix.rewrite.statements import insert_before, is_elif, remove_statements

_RAW_ACCESS = ("data_ptr", "storage", "untyped_storage")
_OPAQUE = ("torch.ops.", "torch._", "torch.distributed.", "torch.cuda.", "torch.backends.", "builtins.getattr")


@rule("GF113", "needless-mark-dirty", triggers=("mark_dirty",))
def needless_mark_dirty(module: Module) -> Iterator[Diagnostic]:
    """`mark_dirty` is called on an input that `forward` does not edit, or does not return.

    Old code marked an untouched input to make sure that `backward` ran. The mark raises for a leaf such as a parameter,
    breaks any earlier operation that saved the input, and on today's PyTorch raises unless that very tensor is
    returned. The fix drops the mark and returns a clone.

    The mark also sends the caller's later uses of the input through this `backward`. If there may be such uses, the fix
    needs `--unsafe-fixes`. A mark is only reported if some branches return the input and others do not, or if the input
    is really edited and a caller passes a leaf.

    Before, with `--unsafe-fixes`:

    ```python
    from torch.autograd import Function

    class Boost(Function):
        @staticmethod
        def forward(ctx, x):
            ctx.mark_dirty(x)
            return x
    ```

    After:

    ```python
    from torch.autograd import Function

    class Boost(Function):
        @staticmethod
        def forward(ctx, x):
            return x.clone()
    ```

    An input that is handed to code out of sight, such as a CUDA kernel, counts as edited. A Function whose result a
    caller ignores is left alone, since the mark is then what puts it in the graph.
    """
    for function, forward in written_methods(module, "forward"):
        for parameter in forward.parameters:
            for mark in passed_to(input_aliases(function, parameter), "mark_dirty"):
                is_own = mark.module is module and module.contains(function.node, mark.node)
                if is_own and not mark.slots and (diagnostic := _check(function, forward, parameter, mark)):
                    yield diagnostic


def _check(function: AutogradFunction, forward: Method, parameter: ast.arg, mark: Alias) -> Diagnostic | None:
    module, name = forward.module, parameter.arg
    start = Alias(module, parameter)
    if mark.link is not Link.SAME:
        return None
    found = [(output, returned_inputs(forward, output).get(parameter)) for output in outputs(forward)]
    returned = [result.node for result, alias in found if alias and alias.link <= Link.CONVERTED]
    # A mark that raises does so whatever another branch does with the tensor.
    uses = [use for use in aliases(start) if returned or _on_one_path(module, use.node, mark.node)]
    handed = [inner for use in uses for _, given in receivers(use) for inner in aliases_with_helpers(given)]
    if any(map(_goes_out_of_sight, (*uses, *handed))):
        return None
    if not returned:
        message = f"`{name}` is marked dirty but is not returned, which raises on today's PyTorch."
        # Without the mark, an edit that no caller needs would break whatever saved the tensor earlier.
        edits = list(mutations(start)) if is_left_to_forward(function, parameter) else []
        copy = insert_before(module, copy_point(start, edits), f"{name} = {name}.clone()") if edits else []
        return Diagnostic(mark.node, message, Fix.safe(_unmark(module, mark.node), copy)) if found else None
    calls = applications(function)
    if skipping := _return_without(forward, parameter, mark.node):
        message = f"`{name}` is marked dirty but {skipping.where} does not return it, which raises"
        return Diagnostic(mark.node, f"{message}; mark it only where it is edited and returned.")
    if mutations(start):
        return _marked_leaf(calls, parameter, mark.node)
    if any(isinstance(call.module.parent(call.call), ast.Expr) for call in calls):
        return None
    copies = [
        edit for part in returned if may_follow(module, mark.node, part) for edit in call_method(module, part, "clone")
    ]
    is_unnoticed = has_all_callers_in_sight(function) and all(_cannot_notice(call, parameter) for call in calls)
    is_safe = is_unnoticed and not any(output.packed for output, _ in found)
    return Diagnostic(
        mark.node,
        f"`{name}` is marked dirty but never edited, which raises if it is a leaf or an earlier operation saved it.",
        (Fix.safe if is_safe else Fix.unsafe)(_unmark(module, mark.node), copies),
    )


def _on_one_path(module: Module, first: ast.AST, second: ast.AST) -> bool:
    return first is second or may_follow(module, first, second) or may_follow(module, second, first)


def _return_without(forward: Method, parameter: ast.arg, mark: ast.AST) -> Site | None:
    """A `return` that is only reached through the mark, and gives back other tensors."""
    module = forward.module
    giving = {
        module.statement_of(output.node) for output in outputs(forward) if parameter in returned_inputs(forward, output)
    }
    later = [
        statement for statement in forward.returns if always_precedes(module, module.statement_of(mark), statement)
    ]
    return next((Site(module, statement) for statement in later if statement not in giving), None)


def _marked_leaf(calls: list[Invocation], parameter: ast.arg, mark: ast.AST) -> Diagnostic | None:
    for call in calls:
        module, given = call.module, call.argument_for(parameter)
        is_unconditional = not facts_at(call.function.module, mark) and module.enclosing(call.call, ast.With) is None
        if given and is_unconditional and _is_leaf(module, given) and builds_graph(call):
            problem = (
                f"`{parameter.arg}` is marked dirty, which raises for the leaf passed at {Site(module, given).where}"
            )
            return Diagnostic(mark, f"{problem}; pass a clone, or drop the mark if the leaf itself is to change.")
    return None


def _is_leaf(module: Module, node: ast.AST) -> bool:
    """Whether the value is always a parameter, or was made with `requires_grad=True`."""
    return all(isinstance(made.node, ast.Call) and makes_leaf(*made) for made in origins(Site(module, node), True))


def _cannot_notice(application: Invocation, parameter: ast.arg) -> bool:
    """Whether the call raises as it is, or the caller has no further use for what it passes."""
    module, given = application.module, application.argument_for(parameter)
    return given is not None and (_is_leaf(module, given) or not is_observed(module, given, application.call))


def _goes_out_of_sight(alias: Alias) -> bool:
    """Whether code that cannot be read gets the tensor, and so may edit or return it."""
    module, node = alias.site
    call = module.call_taking(node)
    if module.attribute_of(node) in _RAW_ACCESS:
        return True
    if not call or receivers(alias) or last_name(call.func) in ("mark_dirty", "save_for_backward"):
        return False
    if library := library_name(module, call):
        may_be_out = library.startswith("numpy.") and node in call.args[1:]
        return may_be_out or library.startswith(_OPAQUE)
    owner = call.func.value if isinstance(call.func, ast.Attribute) else call.func
    return not values_of(module, owner).certainly(Kind.TENSOR)


def _unmark(module: Module, marked: ast.AST) -> list[Edit]:
    call = module.call_taking(marked)
    assert call
    if len(call.args) == 1 and isinstance(statement := module.parent(call), ast.Expr):
        match outer := module.parent(statement):
            case ast.If(ast.Name() | ast.Attribute(), [_], []) if not is_elif(module, outer):
                return remove_statements(module, outer)
        return remove_statements(module, statement)
    return remove_arguments(module, call, marked)
