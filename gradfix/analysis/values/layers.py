"""What PyTorch's own modules return when they are called."""

import ast

from gradfix.analysis.values import tables
from gradfix.analysis.values.arguments import Arguments
from gradfix.analysis.values.factories import loss
from gradfix.analysis.values.model import ANYTHING, TENSOR, UNKNOWN, Kind, Value, Values, as_tensor, just, sequence
from gradfix.analysis.values.operators import floating

_LAYERS = {*tables.LOSS_MODULES, *tables.RANK_KEEPING_LAYERS, *tables.BATCH_LAYERS, *tables.OTHER_LAYERS}


def layer_name(full_name: str) -> str | None:
    """`Linear`, for `torch.nn.Linear`."""
    name = full_name.rpartition(".")[2]
    return name if full_name.startswith("torch.nn.") and name in _LAYERS else None


def layer_result(name: str, construction: Arguments, inputs: Values) -> Values:
    if name in tables.LOSS_MODULES:
        return just(loss(tables.LOSS_MODULES[name], construction))
    if construction.node(None, "return_indices"):
        return ANYTHING
    if name in tables.BATCH_LAYERS and not all(value.rank for value in inputs.each):
        construction.solver.guess()
    return inputs if name == "Identity" else inputs.map(lambda value: _output(name, as_tensor(value)))


def _output(name: str, given: Value) -> Value:
    if name in tables.RANK_KEEPING_LAYERS:
        return Value(Kind.TENSOR, floating(given.dtype), given.rank)
    if name in tables.BATCH_LAYERS:
        return Value(Kind.TENSOR, floating(given.dtype), given.rank or tables.BATCH_LAYERS[name])
    if name == "Embedding":
        return TENSOR.with_rank(None if given.rank is None else given.rank + 1)
    if name in ("RNN", "GRU", "LSTM"):
        state = sequence(TENSOR, TENSOR) if name == "LSTM" else TENSOR
        return sequence(UNKNOWN if given.rank is None else TENSOR.with_rank(given.rank), state)
    if name == "LSTMCell":
        return sequence(TENSOR, TENSOR)
    return UNKNOWN if name.startswith("Module") else TENSOR


def written_layers(construction: ast.Call) -> list[ast.expr] | None:
    """The layers of a `Sequential(...)`, if they are all spelled out."""
    is_plain = construction.args and not any(isinstance(passed, ast.Starred) for passed in construction.args)
    return construction.args if is_plain else None
