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
        batches = union([returned(solver, each) for each in origins(Site(module, collate))] or [ANYTHING])
    elif dataset := arguments.node(0, "dataset"):
        sources = origins(Site(module, dataset), True)
        if sources and all(_gives_pairs_of_tensors(*made) for made in sources):
            return just(Value(Kind.UNKNOWN, parts=(sequence(TENSOR),)))
        getters = [find_member(each, "__getitem__") for each in classes_of(Site(module, dataset))]
        samples = union([returned(solver, each) for each in getters if each] or [ANYTHING])
        batches = samples.map(lambda each: _stacked(solver, each))
    else:
        return ANYTHING
    return batches.map(lambda each: UNKNOWN if each == UNKNOWN else Value(Kind.UNKNOWN, parts=(each,)))


def _gives_pairs_of_tensors(module: Module, dataset: ast.AST) -> bool:
    name = (isinstance(dataset, ast.Call) and qualified_name(module, dataset.func)) or ""
    return name.startswith(("torch.utils.data.", "torchvision.datasets.")) and name.rpartition(".")[2] in _LABELLED


def _stacked(solver: Solver, sample: Value) -> Value:
    """Only bytes are told: the dataset in sight may be one of several, and a wrong rank or type would mislead."""
    written = sample.origin.node if isinstance(sample.origin, Site) else None
    if not isinstance(written, ast.Tuple) or any(isinstance(each, ast.Starred) for each in written.elts):
        return UNKNOWN
    fields = [element(solver, sample, position) for position in range(len(written.elts))]
    parts = [TENSOR.with_dtype(Dtype.BYTE) if each.dtype is Dtype.BYTE else UNKNOWN for each in fields]
    return sequence(*parts) if any(each.dtype for each in parts) else UNKNOWN
