"""GF103."""

import ast
from collections.abc import Iterator
from itertools import filterfalse

from gradfix.analysis.functions import (
    Hazard,
    builds_graph,
    expects_error,
    hazard_of,
    needed_edits,
    outputs,
    result_edits,
    single_outputs,
    view_updates,
    written_methods,
)
from gradfix.analysis.gradients import runs_untracked
from gradfix.analysis.graph import applications_at
from gradfix.analysis.memory import (
    Alias,
    Birth,
    LaterEdit,
    Link,
    Update,
    is_observed,
    later_edits,
    may_update_tensor,
    sources,
    updates,
)
from gradfix.analysis.names import AutogradFunction
from gradfix.analysis.syntax import Module
from gradfix.codemods.functions._pieces import edited_pieces
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import MANUAL, Fix
from gradfix.rewrite.copies import clone_on_arrival, out_of_place


@rule("GF103", "inplace-on-view", turn=Turn.LATE)
def inplace_on_view(module: Module) -> Iterator[Diagnostic]:
    """A view, or a tensor that `backward` needs, is updated in place.

    There are three such places:

    - a view that `forward` goes on to return. Old PyTorch skipped `backward` after the update;
    - a Function's result that is a view or is saved for `backward`, in the caller. This raises;
    - a piece of `chunk`, `split` or `unbind`. This raises.

    `out += b` becomes `out = out + b`, and `out.add_(b)` becomes `out = out.add(b)`. Where the source shows that `b`
    may have a wider dtype, or takes its dtype from data, the result is cast back. An edit with no plain form, such as
    `out[mask] = 0` or an `inplace=True` layer, gets a clone to work on. Pieces that are edited in a list or a loop are
    cloned where they are split.

    Before:

    ```python
    from torch.autograd import Function

    class Project(Function):
        @staticmethod
        def forward(ctx, x, weight, bias):
            out = x.mm(weight).view(-1, 2, 4)
            out += bias
            return out
    ```

    After:

    ```python
    from torch.autograd import Function

    class Project(Function):
        @staticmethod
        def forward(ctx, x, weight, bias):
            out = x.mm(weight).view(-1, 2, 4)
            out = out + bias
            return out
    ```

    A tensor that is known to be fresh is left alone. So is an update that something else must see: an input of
    `forward`, a view of a tensor that is read later, a buffer that an unreadable call may have given back, or a tensor
    that was already saved, stored or appended. Such an update is reported where it raises.
    """
    seen: set[tuple[ast.AST, Fix]] = set()
    for diagnostic in (
        *_in_forward(module),
        *_in_callers(module),
        *_without_plain_form(module),
        *edited_pieces(module),
    ):
        if (key := (diagnostic.node, diagnostic.fix)) not in seen:
            seen |= {key, (diagnostic.node, MANUAL)}
            yield diagnostic


def _in_forward(module: Module) -> Iterator[Diagnostic]:
    for function, forward in written_methods(module, "forward"):
        for output in outputs(forward):
            for where, update in view_updates(function, forward, output):
                yield Diagnostic(
                    update.node if where is module else output.node,
                    f"`{where.brief(update.node)}` updates in place what may be a view that `{function.name}.forward` "
                    "returns, which made old PyTorch skip `backward`.",
                    Fix.safe(out_of_place(where, update)),
                )


def _in_callers(module: Module) -> Iterator[Diagnostic]:
    for update in updates(module).values() if module.project.ever_mentions("Function") else ():
        results = [result for result in _updated_results(module, update) if result[1] is not Hazard.KEPT]
        if not results or not may_update_tensor(module, update):
            continue
        function, hazard = max(results, key=lambda each: each[1] is Hazard.SAVED)
        problem = f"`{module.brief(update.node)}` edits a result of `{function.name}` that {hazard.value}, which raises"
        if not _is_shared(module, update):
            yield Diagnostic(update.node, f"{problem}.", Fix.safe(out_of_place(module, update)))
        elif hazard is Hazard.SAVED or not module.project.is_writable(function.module.path):
            message = f"{problem}; something else sees the update, so clone the result where it is made."
            yield Diagnostic(update.node, message, _clone_at_call(module, update))


def _is_shared(module: Module, update: Update) -> bool:
    return is_observed(module, update.variable, update.node, update.variable.id)


def _clone_at_call(module: Module, update: Update) -> Fix:
    calls = [
        source.route[-1] for source in sources(Alias(module, update.variable)) if source.birth is Birth.APPLICATION
    ]
    entries = [edit.entry for call in calls for edit in later_edits(call) if edit.site.node is update.node]
    copies = [clone_on_arrival(*entry.site) if entry else [] for entry in entries]
    return Fix.unsafe(*copies) if copies and all(copies) else MANUAL


def _without_plain_form(module: Module) -> Iterator[Diagnostic]:
    """Edits of a saved result by a layer, a helper or an indexed write. For a view, GF102 clones it in `forward`."""
    for function, forward in written_methods(module, "forward"):
        for output in single_outputs(forward):
            edits = needed_edits(function, output) if hazard_of(function, output) is Hazard.SAVED else []
            for edit in filterfalse(_is_known_update, edits):
                copy = clone_on_arrival(*edit.entry.site) if edit.entry else []
                is_silent = edit.link > Link.VIEW
                yield Diagnostic(
                    edit.site.node if edit.site.module is module else output.node,
                    f"The result of `{function.name}` is saved for `backward` and edited at {edit.site.where}, "
                    f"which {'can change the gradient' if is_silent else 'raises'}; the edit needs a clone.",
                    (Fix.unsafe if is_silent else Fix.safe)(copy) if copy else MANUAL,
                )


def _is_known_update(edit: LaterEdit) -> bool:
    update = updates(edit.site.module).get(edit.site.node)
    return bool(update and _updated_results(edit.site.module, update))


def _updated_results(module: Module, update: Update) -> list[tuple[AutogradFunction, Hazard]]:
    """The Functions whose result an update edits though it must not."""
    found = []
    for source in sources(Alias(module, update.variable)):
        where, call = source.route[-1].site
        if source.birth is not Birth.APPLICATION or not isinstance(call, ast.Call):
            continue
        for application in applications_at(where, call):
            function = application.applies
            assert function and function.forward
            for output in single_outputs(function.forward):
                edits = [edit for edit in result_edits(application, output) if edit.site.node is update.node]
                harmful = [edit for edit in edits if edit.link <= Link.VIEW and not edit.is_after_backward]
                hazard = hazard_of(function, output) if harmful else None
                if not hazard or runs_untracked(module, update.node) or expects_error(module, update.node):
                    continue
                if any(builds_graph(application, edit) for edit in harmful):
                    found.append((function, hazard))
    return found
