"""GF287."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import library_calls, library_classes
from gradfix.analysis.graph import destinations, goes_to, origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, is_name, same_code
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace

_CLASS = "torch.nn.utils.rnn.PackedSequence"
_RECURRENT = ("torch.nn.RNN", "torch.nn.GRU", "torch.nn.LSTM")
_MAKERS = (_CLASS, "torch.nn.utils.rnn.pack_padded_sequence", "torch.nn.utils.rnn.pack_sequence")


@rule("GF287", "packed-sequence-pair", triggers=("PackedSequence", "pack_padded_sequence", "pack_sequence"))
def packed_sequence_pair(module: Module) -> Iterator[Diagnostic]:
    """A `PackedSequence` is unpacked as a pair, but has four fields since PyTorch 1.1.

    The first two are still the data and the batch sizes. The rule knows the results of the packing functions and of
    the recurrent layers that get them, and a value that `isinstance` tests for the class.

    Before:

    ```python
    from torch.nn.utils.rnn import pack_padded_sequence

    scores, _ = pack_padded_sequence(scores, lengths, batch_first=True)
    ```

    After:

    ```python
    from torch.nn.utils.rnn import pack_padded_sequence

    scores, _ = pack_padded_sequence(scores, lengths, batch_first=True)[:2]
    ```
    """
    made = {use for call, _ in library_calls(module, _MAKERS) for use in _uses(Site(module, call))}
    tested = [
        (module.function_of(call), call.args[0])
        for call in module.calls("isinstance")
        if (cls := argument(call, 1)) and qualified_name(module, cls) == _CLASS
    ]
    for statement in module.nodes(ast.Assign):
        pair, value = statement.targets[0], statement.value
        if not isinstance(pair, ast.Tuple | ast.List) or len(pair.elts) != 2 or len(statement.targets) > 1:
            continue
        if any(isinstance(item, ast.Starred) for item in pair.elts):
            continue
        is_tested = any(scope is module.function_of(value) and same_code(node, value) for scope, node in tested)
        if Site(module, value) in made or (is_tested and _is_guarded(module, statement)):
            fix = Fix.safe(replace(module, value, "{}[:2]", value))
            yield Diagnostic(value, "A `PackedSequence` now has four fields; take the first two.", fix)


def _uses(packed: Site) -> set[Site]:
    """The uses of a packed sequence, and of the one that a recurrent layer makes of it."""
    uses = set(destinations(packed, True))
    runs = [Site(module, call) for module, use in uses if (call := module.call_taking(use)) and use in call.args[:1]]
    for run in filter(_runs_recurrent_layer, runs):
        uses.update(place.site for place in goes_to(run, slots=(0,)).steps if not place.slots)
    return uses


def _runs_recurrent_layer(run: Site) -> bool:
    layer = Site(run.module, getattr(run.node, "func", run.node))
    return not library_classes(layer).isdisjoint(_RECURRENT)


def _is_guarded(module: Module, statement: ast.stmt) -> bool:
    """Whether the statement stands under the test, or under a flag that holds its result."""
    branch = module.parent(statement)
    if not isinstance(branch, ast.If) or statement not in branch.body:
        return False
    tests = [node for _, node in origins(Site(module, branch.test)) if isinstance(node, ast.Call)]
    return any(is_name(test.func, "isinstance") and qualified_name(module, test.args[-1]) == _CLASS for test in tests)
