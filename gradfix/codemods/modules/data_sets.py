"""GF289, GF290 and GF291."""

import ast
from collections.abc import Iterator
from itertools import takewhile

from gradfix.analysis.age import (
    function_calls,
    is_as_written,
    is_defined_in_project,
    is_fallback,
    is_old,
    library_classes,
    library_uses,
    receiver_classes,
)
from gradfix.analysis.graph import classes_of, destinations, goes_to, members, origins
from gradfix.analysis.names import find_member, is_store, qualified_name, self_attributes
from gradfix.analysis.syntax import Module, Site, argument, facts_at, integer, is_target, last_name, same_code, walk
from gradfix.analysis.torch_ops import words
from gradfix.codemods._spelling import is_in_code
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import MANUAL, Edit, Fix
from gradfix.rewrite.code import rename, replace
from gradfix.rewrite.lists import set_elements
from gradfix.rewrite.statements import assignment, replace_statement

_FIELDS = {"train_data": "data", "test_data": "data", "train_labels": "targets", "test_labels": "targets"}
_TENSORS = {"data_tensor": "({0}, *{1}.tensors[1:])", "target_tensor": "({1}.tensors[0], {0})"}
_CIFAR = {f"torchvision.datasets.{name}" for name in ("CIFAR10", "CIFAR100", "*")}
_DIGITS = {f"torchvision.datasets.{name}" for name in ("MNIST", "FashionMNIST", "EMNIST", "KMNIST", "QMNIST")}
_EXTENSIONS = "torchvision.datasets.folder.IMG_EXTENSIONS"
# Code that knows of the lock opens it through this private flag.
_LOCK = "_DataLoader__initialized"
_FROZEN = words("batch_size batch_sampler sampler drop_last dataset")


@rule("GF289", "data-set-attribute", triggers=(*_FIELDS, *_TENSORS, "IMG_EXTENSIONS"))
def data_set_attribute(module: Module) -> Iterator[Diagnostic]:
    """The arrays of torchvision's CIFAR and MNIST data sets are now called `data` and `targets`.

    CIFAR has lost `train_data`, `train_labels`, `test_data` and `test_labels`: reading one raises, and setting one has
    no effect. MNIST still lets them be read, but not set. A subclass that serves its own arrays is left alone.

    The rule also covers a `TensorDataset` whose `data_tensor` or `target_tensor` is set, which has no effect today, and
    additions to `IMG_EXTENSIONS`, since that list is now a tuple.

    Before:

    ```python
    from torchvision.datasets import CIFAR10

    train = CIFAR10("data")
    train.train_data = train.train_data[:1000]
    ```

    After:

    ```python
    from torchvision.datasets import CIFAR10

    train = CIFAR10("data")
    train.data = train.data[:1000]
    ```
    """
    for node in module.attributes(*_FIELDS) if module.project.ever_mentions("torchvision") else ():
        classes, is_set = receiver_classes(module, node), isinstance(node.ctx, ast.Store)
        if not (classes & _CIFAR or (classes & _DIGITS and is_set)) or is_fallback(module, node):
            continue
        new, heirs = _FIELDS[node.attr], classes_of(Site(module, node.value))
        if classes & _CIFAR and any(map(_stands_alone, heirs)):
            continue
        is_taken = any(is_store(other) for cls in heirs for other in self_attributes(cls, new) if _is_as_written(other))
        is_only_meaning = classes <= _CIFAR | _DIGITS or not is_defined_in_project(module, node.attr)
        fix = Fix.safe if is_only_meaning and not is_taken else Fix.unsafe
        yield Diagnostic(node, f"The data set's `{node.attr}` is now `{new}`.", fix(rename(module, node, new)))
    for store in filter(is_target, module.attributes(*_TENSORS)):
        owner = Site(module, store.value)
        if library_classes(owner) == {"torch.utils.data.TensorDataset"} and not classes_of(owner):
            yield Diagnostic(store, f"The data set's `{store.attr}` is now in `tensors`.", _into_tensors(module, store))
    for use, _ in library_uses(module, [_EXTENSIONS]):
        if isinstance(total := module.parent(use), ast.BinOp) and ast.List in (type(total.left), type(total.right)):
            yield Diagnostic(use, "`IMG_EXTENSIONS` is now a tuple.", Fix.safe(replace(module, use, "list({})", use)))
        if module.attribute_of(use) in ("append", "extend") and (call := module.call_of(module.parent(use))):
            yield Diagnostic(call, "`IMG_EXTENSIONS` is now a tuple.", _extended(module, use, call))


def _into_tensors(module: Module, store: ast.Attribute) -> Fix:
    statement = module.parent(store)
    if not isinstance(statement, ast.Assign) or len(statement.targets) > 1:
        return MANUAL
    pair = replace(module, statement.value, _TENSORS[store.attr], statement.value, module.source(store.value))
    return Fix.safe(rename(module, store, "tensors"), pair)


def _is_as_written(store: Site) -> bool:
    return isinstance(store.node, ast.expr) and is_as_written(store.module, store.node)


def _stands_alone(cls: Site) -> bool:
    return _loads_for_itself(cls) and all(find_member(cls, name) for name in ("__getitem__", "__len__"))


def _loads_for_itself(cls: Site) -> bool:
    constructor = find_member(cls, "__init__")
    return constructor is not None and not any(last_name(node) == "__init__" for node in walk(constructor.node))


def _extended(module: Module, extensions: ast.expr, call: ast.Call) -> Fix:
    """A name that was imported would be bound anew in this file alone."""
    statement = module.parent(call)
    if not isinstance(extensions, ast.Attribute) or not isinstance(statement, ast.Expr) or len(call.args) != 1:
        return MANUAL
    added = "({},)" if last_name(call.func) == "append" else "tuple({})"
    new = assignment(module, extensions, f"{{}} + {added}", module.source(extensions), call.args[0])
    return Fix.safe(replace_statement(module, statement, new))


@rule("GF290", "frozen-loader", triggers=[f".{name}" for name in sorted(_FROZEN)])
def frozen_loader(module: Module) -> Iterator[Diagnostic]:
    """A `DataLoader`'s `dataset`, `batch_size`, `sampler`, `batch_sampler` or `drop_last` is set after it is made.

    That now raises. Make a new loader, but check what the old line did: the batch sampler kept the old size, order and
    length, so setting anything but `dataset` or `batch_sampler` had no effect on the batches.

    Example:

    ```python
    from torch.utils.data import DataLoader

    loader = DataLoader(first_round, batch_size=4)
    loader.dataset = second_round
    ```
    """
    if not module.project.ever_mentions("DataLoader") or is_in_code(module, _LOCK):
        return
    for node in module.attributes(*sorted(_FROZEN)):
        loader = Site(module, node.value)
        if not isinstance(node.ctx, ast.Store) or "torch.utils.data.DataLoader" not in library_classes(loader):
            continue
        if not classes_of(loader) or _follows_construction(module, node):
            yield Diagnostic(node, f"A loader's `{node.attr}` can no longer be set; make a new `DataLoader`.")


def _follows_construction(module: Module, store: ast.Attribute) -> bool:
    """A subclass may set these before it calls the constructor of `DataLoader`, or if it never does."""
    if any(_loads_for_itself(cls) or find_member(cls, "__setattr__") for cls in classes_of(Site(module, store.value))):
        return False
    function = module.function_of(store)
    calls = [call for call in module.calls("__init__") if module.function_of(call) is function]
    return all(call.lineno < store.lineno for call in calls)


@rule("GF291", "normalize-channels", triggers=("Normalize",))
def normalize_channels(module: Module) -> Iterator[Diagnostic]:
    """`Normalize` is given three means for images of one channel.

    It used to ignore the extra ones, and now raises. The images count as grey if the transform follows `Grayscale`, or
    goes to MNIST or one of its kin. One mean serves any number of channels, so the fix is safe if the three are equal,
    or if the transform is used for nothing else.

    Before:

    ```python
    from torchvision import datasets, transforms

    prepare = transforms.Compose([transforms.ToTensor(), transforms.Normalize((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))])
    digits = datasets.MNIST("data", transform=prepare)
    ```

    After:

    ```python
    from torchvision import datasets, transforms

    prepare = transforms.Compose([transforms.ToTensor(), transforms.Normalize((0.5,), (0.5,))])
    digits = datasets.MNIST("data", transform=prepare)
    ```
    """
    for call, _ in function_calls(module, ["torchvision.transforms.Normalize"]):
        given = [argument(call, 0, "mean"), argument(call, 1, "std")]
        sources = [found for node in given if node for _, found in origins(Site(module, node))]
        lists = [numbers for numbers in map(_numbers_in, sources) if len(numbers) > 1]
        greys = [grey for use in destinations(Site(module, call)) for grey in _greyness(*use)] if lists else []
        if any(greys):
            is_uniform = len(lists) == len(sources) and all(
                same_code(item, numbers[0]) for numbers in lists for item in numbers
            )
            edits = [edit for node in given if node for edit in _first_only(module, node)]
            fix = Fix.safe(edits) if is_uniform or all(greys) else MANUAL
            yield Diagnostic(call, "`Normalize` no longer ignores the means of channels that the image lacks.", fix)


def _numbers_in(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return _numbers_in(node.left) * min(integer(node.right) or 0, 3)
    return node.elts if isinstance(node, ast.Tuple | ast.List) else []


def _first_only(module: Module, numbers: ast.expr) -> list[Edit]:
    if isinstance(numbers, ast.Tuple | ast.List):
        return set_elements(module, numbers, numbers.elts[:1])
    return replace(module, numbers, "{}[:1]", numbers)


def _greyness(module: Module, step: ast.AST) -> list[bool]:
    """For each use of the pipeline that has this step, whether it is seen to bring the step images of one channel."""
    composed = [call for call in module.calls("Compose") if call.args]
    calls = [call for call in composed if step in _steps_of(module, call)]
    if len(calls) != 1:
        return [False]
    compose, is_grey = calls[0], None
    for earlier in takewhile(lambda node: node is not step, _steps_of(module, compose)):
        name = qualified_name(module, earlier.func) or "" if isinstance(earlier, ast.Call) else ""
        if isinstance(earlier, ast.Call) and name.endswith(".Grayscale"):
            channels = argument(earlier, 0, "num_output_channels")
            is_sure = facts_at(module, earlier) <= facts_at(module, step)
            is_grey = is_sure and (not channels or integer(channels) == 1)
        elif not name.startswith("torchvision.") or name.endswith(".Lambda"):
            is_grey = False  # it may repeat the channel
    if is_grey is not None:
        return [is_grey]
    uses = [[False] if use.slots else _images_at(*use.site) for use in goes_to(Site(module, compose)).ends]
    # Where the images are chosen, a pipeline that is chosen too is taken to fit them.
    is_chosen = facts_at(module, step) and not is_old(module)
    return [grey for images in uses for grey in ([all(images)] if is_chosen else images)]


def _steps_of(module: Module, compose: ast.Call) -> list[ast.AST]:
    """The transforms in the order of the text; none if some are in another file."""
    steps = members(Site(module, compose.args[0]))
    return sorted((node for _, node in steps), key=module.span) if all(home is module for home, _ in steps) else []


def _images_at(module: Module, pipeline: ast.AST) -> list[bool]:
    """For each image or data set that this use may bring, whether it is seen to be grey."""
    if call := module.call_of(pipeline):
        images = [node for item in call.args for _, node in origins(Site(module, item), True)]
        return [_is_made_grey(image) for image in images] or [False]
    if not (taker := module.call_taking(pipeline)):
        return [False]
    classes = library_classes(Site(module, taker))
    has_others = len(origins(Site(module, taker.func))) > len(classes)
    return [name in _DIGITS for name in classes] + [False] * has_others


def _is_made_grey(image: ast.AST) -> bool:
    if not isinstance(image, ast.Call) or last_name(image.func) not in ("convert", "new"):
        return False
    return getattr(argument(image, 0, "mode"), "value", None) == "L"
