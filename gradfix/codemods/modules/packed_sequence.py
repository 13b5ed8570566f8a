"""GF287."""

import ast
from collections.abc import Container, Iterator

from gradfix.analysis.age import library_calls, library_classes
from gradfix.analysis.graph import Place, Slots, comes_from, destinations, goes_to, origins
from gradfix.analysis.names import qualified_name
from gradfix.analysis.syntax import Module, Site, argument, body_of, is_name, is_target, same_code, unused_name
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import replace
from gradfix.rewrite.lists import set_elements, starred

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
    made = {use: call for call, _ in library_calls(module, _MAKERS) for use in _uses(Site(module, call))}
    for (home, value), maker in made.items():
        if home is not module and _is_taken_as_pair(home, value):
            yield _diagnose(maker, home, value)
    tested = [
        (module.function_of(call), call.args[0])
        for call in module.calls("isinstance")
        if (cls := argument(call, 1)) and qualified_name(module, cls) == _CLASS
    ]
    for statement in module.nodes(ast.Assign):
        value = statement.value
        is_tested = any(scope is module.function_of(value) and same_code(node, value) for scope, node in tested)
        is_packed = Site(module, value) in made or (is_tested and _is_guarded(module, statement))
        # Where one of several layers may run, PyTorch's own gives a pair.
        if is_packed and _is_taken_as_pair(module, value) and not _runs_recurrent_layer(Site(module, value)):
            yield _diagnose(value, module, value)
    for pair in _inner_pairs(module) if made else ():
        if comes_from(Site(module, pair)).proves(lambda end: _gives_packed(end, made)):
            rest = starred(module, unused_name(module, "_", module.function_of(pair)))
            fix = Fix.safe(set_elements(module, pair, [*pair.elts, rest]))
            yield Diagnostic(pair, "A `PackedSequence` now has four fields; ignore the last two.", fix)


def _inner_pairs(module: Module) -> list[ast.Tuple]:
    """The pairs that are assigned inside another target, or by a loop."""
    pairs = [node for node in module.nodes(ast.Tuple) if is_target(node) and len(node.elts) == 2]
    pairs = [pair for pair in pairs if not any(isinstance(item, ast.Starred) for item in pair.elts)]
    return [pair for pair in pairs if not isinstance(module.parent(pair), ast.Assign)]


def _gives_packed(place: Place, packed: Container[Site]) -> bool:
    if not place.slots:
        return place.site in packed
    given = place.node.args[:1] if isinstance(place.node, ast.Call) and place.slots == (0,) else []
    return any(Site(place.module, item) in packed for item in given) and _runs_recurrent_layer(place.site)


def _is_taken_as_pair(module: Module, value: ast.AST) -> bool:
    match module.parent(value):
        case ast.Assign([ast.Tuple([_, _] as pair) | ast.List([_, _] as pair)]):
            return not any(isinstance(item, ast.Starred) for item in pair)
    return False


def _diagnose(place: ast.AST, module: Module, value: ast.AST) -> Diagnostic:
    assert isinstance(value, ast.expr)
    where = "" if place is value else f" at {Site(module, value).where}"
    fix = Fix.safe(replace(module, value, "{}[:2]", value))
    return Diagnostic(place, f"A `PackedSequence` now has four fields; take the first two{where}.", fix)


def _uses(packed: Site) -> set[Site]:
    """The uses of a packed sequence, and of the one that a recurrent layer makes of it."""
    uses = {*destinations(packed, True), *_holders(packed)}
    runs = [Site(module, call) for module, use in uses if (call := module.call_taking(use)) and use in call.args[:1]]
    for run in filter(_runs_recurrent_layer, runs):
        uses.update(_holders(run, (0,)))
    return uses


def _holders(value: Site, slots: Slots = ()) -> list[Site]:
    """A helper that was given the value may return something else to its other callers, so the trail ends there."""
    trail = goes_to(value, slots=slots)

    def has_left_helper(place: Place) -> bool:
        entries = [step for step in trail.route_to(place) if isinstance(step.node, ast.arg)]
        return bool(entries) and body_of(*entries[-1].site) is not body_of(*place.site)

    return [place.site for place in trail.steps if not place.slots and not has_left_helper(place)]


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
