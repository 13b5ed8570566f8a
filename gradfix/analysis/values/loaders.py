"""What comes out of a `DataLoader`."""

import ast
from collections.abc import Callable

from gradfix.analysis.graph import classes_of, origins
from gradfix.analysis.names import find_member, qualified_name
from gradfix.analysis.syntax import Module, Site
from gradfix.analysis.values.arguments import Arguments
from gradfix.analysis.values.containers import element
from gradfix.analysis.values.model import ANYTHING, TENSOR, UNKNOWN, Dtype, Kind, Value, Values, just, sequence, union
from gradfix.analysis.values.solver import Solver

_LABELLED = ("TensorDataset", "ImageFolder", "MNIST", "FashionMNIST", "CIFAR10", "CIFAR100", "SVHN", "STL10")


def loader(arguments: Arguments, returned: Callable[[Solver, Site], Values]) -> Values:
    """An object whose elements are the batches. `returned` gives a function's results."""
    solver, module = arguments.solver, arguments.module
    if collate := arguments.node(None, "collate_fn"):
        batches = union([returned(solver, source) for source in origins(Site(module, collate))] or [ANYTHING])
    elif dataset := arguments.node(0, "dataset"):
        sources = origins(Site(module, dataset), True)
        if sources and all(_gives_pairs_of_tensors(*made) for made in sources):
            return just(Value(Kind.UNKNOWN, parts=(sequence(TENSOR),)))
        getters = [find_member(relative, "__getitem__") for relative in classes_of(Site(module, dataset))]
        samples = union([returned(solver, definition) for definition in getters if definition] or [ANYTHING])
        batches = samples.map(lambda value: _stacked(solver, value))
    else:
        return ANYTHING
    return batches.map(lambda value: UNKNOWN if value == UNKNOWN else Value(Kind.UNKNOWN, parts=(value,)))


def _gives_pairs_of_tensors(module: Module, dataset: ast.AST) -> bool:
    name = (isinstance(dataset, ast.Call) and qualified_name(module, dataset.func)) or ""
    return name.startswith(("torch.utils.data.", "torchvision.datasets.")) and name.rpartition(".")[2] in _LABELLED


def _stacked(solver: Solver, sample: Value) -> Value:
    """Only bytes and numbers are told: the dataset may be one of several, and a wrong rank or type would mislead."""
    written = sample.origin.node if isinstance(sample.origin, Site) else None
    if not isinstance(written, ast.Tuple) or any(isinstance(part, ast.Starred) for part in written.elts):
        return UNKNOWN
    fields = [element(solver, sample, position) for position in range(len(written.elts))]
    parts = list(map(_batch_of, fields))
    return sequence(*parts) if set(parts) != {UNKNOWN} else UNKNOWN


def _batch_of(field: Values) -> Value:
    if field.dtype is Dtype.BYTE:
        return TENSOR.with_dtype(Dtype.BYTE)
    return TENSOR if field.certainly(Kind.NUMBER) else UNKNOWN
