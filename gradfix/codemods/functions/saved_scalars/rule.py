"""GF104."""

import ast
from collections.abc import Iterator

from gradfix.analysis.functions import Context
from gradfix.analysis.syntax import Module, Site, last_name
from gradfix.codemods.functions.saved_scalars.helpers import read_through_helper, save_through_helper
from gradfix.codemods.functions.saved_scalars.layouts import READS, Layout, Save, free_attribute, planned_saves
from gradfix.codemods.functions.saved_scalars.non_tensors import misdeclared_input
from gradfix.codemods.functions.saved_scalars.reads import Read, can_unpack, follow
from gradfix.codemods.functions.saved_scalars.saving import READERS, context_parameter, shared_context, unsavable
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.lists import remove_arguments, set_arguments
from gradfix.rewrite.statements import assignment, insert_after, replace_statement


@rule("GF104", "scalar-in-save-for-backward", triggers=tuple(READERS), turn=Turn.LATE)
def scalar_in_save_for_backward(module: Module) -> Iterator[Diagnostic]:
    """A number, string, shape, list or array is passed to `save_for_backward`.

    That raises `TypeError` as soon as an input needs a gradient. The value moves to an attribute of `ctx`, and every
    unpacking, index and slice of `saved_tensors` follows, also in subclasses and in helpers that are given `ctx`.
    `save_for_forward` and `jvp` are treated alike. The evidence may be a call in another file, an annotation or a
    default, but never a name. The fix is unsafe if `backward` belies an annotation, by giving that input a gradient.

    Before:

    ```python
    import torch

    class Power(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, n: int):
            ctx.save_for_backward(x, n)
            return x ** n

        @staticmethod
        def backward(ctx, grad):
            x, n = ctx.saved_tensors
            return grad * n * x ** (n - 1), None
    ```

    After:

    ```python
    import torch

    class Power(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, n: int):
            ctx.save_for_backward(x)
            ctx.n = n
            return x ** n

        @staticmethod
        def backward(ctx, grad):
            x, = ctx.saved_tensors
            n = ctx.n
            return grad * n * x ** (n - 1), None
    ```

    Where positions are not known from the source, as with `save_for_backward(*args)`, or a value is a tensor in
    some calls, two short helpers sort the values at run time. `None` and 0-dimensional tensors stay. If `ctx` is handed
    to code that is out of sight, the call is only reported.
    """
    for call in module.calls(*READERS):
        values = unsavable(module, call)
        parameter = context_parameter(module, call) if values else None
        if parameter and (method := last_name(call.func)):
            context = shared_context(parameter, READERS[method])
            if _waits_for_backward(context, method):
                continue
            problem = f"`{method}` takes only tensors and `None`, and `{module.brief(values[0])}` can be something else"
            doubts = [misdeclared_input(Site(module, value)) for value in values]
            repair = _repair(context, method)
            if isinstance(repair, str):
                yield Diagnostic(values[0], f"{problem}; {repair}, so move it to an attribute of `ctx` by hand.")
            elif all(doubts) and (declared := doubts[0]):
                doubt = f"but only by the annotation of `{declared.arg}`, for which `backward` returns a gradient"
                yield Diagnostic(values[0], f"{problem}, {doubt}.", Fix.unsafe(repair))
            else:
                yield Diagnostic(values[0], f"{problem}.", Fix.safe(repair))


def _waits_for_backward(context: Context, method: str) -> bool:
    """In one round, the two kinds of saving could pick the same attribute for different values."""
    calls = [(module, module.call_of(node)) for module, node in context.named("save_for_backward")]
    return method == "save_for_forward" and any(call and unsavable(module, call) for module, call in calls)


def _repair(context: Context, method: str) -> list[Edit] | str:
    """The edits, or why there are none. Every faulty call that shares the context gets the same ones."""
    context = Context(tuple(sorted(context.attributes, key=_place)), context.escapes)
    calls = [(module, call) for module, node in context.named(method) if (call := module.call_of(node))]
    reads = context.named(*READS)
    if context.escapes or len(calls) != len(context.named(method)) or any(call.keywords for _, call in calls):
        return "the context is also used by code that cannot be followed"
    saves = planned_saves(calls, context)
    layouts = [layout for save in saves or () for layout in save.layouts]
    if saves and not all(can_unpack(module, node, layouts) for module, node in reads):
        return _spread(calls, reads) or "a different number of values is unpacked"
    if saves and (edits := _moved(saves, reads)) is not None:
        return edits
    attribute = free_attribute(f"non_tensors{method.removeprefix('save')}".removesuffix("_for_backward"), context, [])
    return [
        *(edit for module, call in calls for edit in save_through_helper(module, call, attribute)),
        *(edit for module, node in reads for edit in read_through_helper(module, node, attribute)),
    ]


def _place(site: Site) -> tuple[str, int]:
    return str(site.module.path), site.module.span(site.node).start


def _moved(saves: list[Save], reads: list[tuple[Module, ast.Attribute]]) -> list[Edit] | None:
    layouts = [layout for save in saves for layout in save.layouts]
    groups = [
        *map(_move_out, saves),
        *(follow(Read(module, node, ast.unparse(node.value), layouts)) for module, node in reads),
    ]
    return None if None in groups else [edit for group in groups for edit in group or ()]


def _move_out(save: Save) -> list[Edit] | None:
    module, call = save.module, save.call
    statement = module.parent(call)
    if not save.moved:
        return []
    if not isinstance(statement, ast.Expr) or not isinstance(call.func, ast.Attribute):
        return None
    context = ast.unparse(call.func.value)
    stores = [assignment(module, f"{context}.{name}", "{}", value) for value, name in save.moved.items()]
    if len(save.moved) == len(call.args):
        return replace_statement(module, statement, *stores)
    return [*remove_arguments(module, call, *save.moved), *insert_after(module, statement, *stores)]


def _spread(calls: list[tuple[Module, ast.Call]], reads: list[tuple[Module, ast.Attribute]]) -> list[Edit] | None:
    """`save_for_backward([a, b])` loses its brackets if it is read as `a, b = ctx.saved_tensors`."""
    match calls:
        case [(module, ast.Call(args=[ast.List(elements) | ast.Tuple(elements)]) as call)]:
            layouts: list[Layout] = [(None,) * len(elements)]
            if all(can_unpack(where, node, layouts) for where, node in reads):
                return set_arguments(module, call, elements)
    return None
