"""GF428. `Normalize` with three means, which a run applied to an image of one channel."""

import ast
from collections.abc import Iterator

from gradfix.analysis.syntax import Module, argument, same_code
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.codemods.runs import errors
from gradfix.codemods.runs.crashes import has_died_of
from gradfix.model import Fix
from gradfix.rewrite.lists import set_elements


@rule("GF428", "one-channel", triggers=["Normalize"])
def one_channel(module: Module) -> Iterator[Diagnostic]:
    """A run died normalizing an image of one channel with three means.

    This is the fault of GF291, where the source does not show the images. The error does not say which `Normalize` it
    was, so only three equal means and deviations are cut to one, which suits any number of channels.
    """
    if has_died_of(module, errors.ONE_CHANNEL):
        for call in module.calls("Normalize"):
            triples = [given for given in (argument(call, 0, "mean"), argument(call, 1, "std")) if _is_triple(given)]
            edits = [
                edit
                for triple in triples
                if isinstance(triple, ast.Tuple | ast.List)
                for edit in set_elements(module, triple, triple.elts[:1])
            ]
            if len(triples) == 2:
                yield Diagnostic(call, "`Normalize` now needs as many means as channels, or one.", Fix.safe(edits))


def _is_triple(node: ast.expr | None) -> bool:
    items = node.elts if isinstance(node, ast.Tuple | ast.List) else []
    return len(items) == 3 and all(same_code(item, items[0]) for item in items)
