"""GF116. A second read of `saved_tensors` under checkpointing."""

import ast
import re
from collections.abc import Iterator

from gradfix.analysis.functions import written_methods
from gradfix.analysis.names import Method
from gradfix.analysis.syntax import Module, Project, is_true, may_follow, per_round, unused_name
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Edit, Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.statements import insert_before


@rule("GF116", "saved-tensors-read-twice", triggers=("saved_tensors",))
def saved_tensors_read_twice(module: Module) -> Iterator[Diagnostic]:
    """`backward` reads `ctx.saved_tensors` twice, in a project that checkpoints with `use_reentrant=False`.

    Each read unpacks every saved tensor. That kind of checkpoint allows one unpacking, and raises at the second.

    Before:

    ```python
    from torch.autograd import Function
    from torch.utils.checkpoint import checkpoint

    class Product(Function):
        @staticmethod
        def backward(ctx, grad):
            return grad * ctx.saved_tensors[1], grad * ctx.saved_tensors[0]

    y = checkpoint(Product.apply, a, b, use_reentrant=False)
    ```

    After:

    ```python
    from torch.autograd import Function
    from torch.utils.checkpoint import checkpoint

    class Product(Function):
        @staticmethod
        def backward(ctx, grad):
            saved = ctx.saved_tensors
            return grad * saved[1], grad * saved[0]

    y = checkpoint(Product.apply, a, b, use_reentrant=False)
    ```

    Reads in different branches are left alone.
    """
    for _, backward in written_methods(module, "backward") if _checkpoints(module.project) else ():
        reads = backward.context_attributes("saved_tensors")
        if again := next((read for read in reads if any(may_follow(module, first, read) for first in reads)), None):
            message = "`saved_tensors` is read a second time, which raises under `checkpoint(use_reentrant=False)`."
            yield Diagnostic(again, message, Fix.safe(read_once(backward)))


def read_once(backward: Method) -> list[Edit]:
    module, reads = backward.module, backward.context_attributes("saved_tensors")
    name = unused_name(module, "saved", backward.node)
    first = next(holder for holder in backward.node.body if any(module.contains(holder, read) for read in reads))
    renames = [edit for read in reads for edit in replace(module, read, name)]
    return [*insert_before(module, first, f"{name} = {ast.unparse(reads[0])}"), *renames]


@per_round()
def _checkpoints(project: Project) -> bool:
    modules = project.modules_mentioning("use_reentrant", re.compile(r"use_reentrant\s*=\s*+(?!True)").search)
    keywords = [named for module in modules for named in module.nodes(ast.keyword)]
    return any(named.arg == "use_reentrant" and not is_true(named.value) for named in keywords)
