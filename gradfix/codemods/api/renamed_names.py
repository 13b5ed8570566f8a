"""GF234 and GF235."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_catalogued, supports_older_than
from gradfix.analysis.graph import origins
from gradfix.analysis.syntax import Module, Site, argument, last_name, same_code, uses_after
from gradfix.codemods.libraries.tables.renamed import DEPRECATED_IN_TORCH, REMOVED_FROM_TORCH, REMOVED_FROM_TORCHVISION
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.renames import renamings

_TORCH = DEPRECATED_IN_TORCH | REMOVED_FROM_TORCH
_TORCH_WORDS = (
    "nn.init", "init.", "init as", "functorch", "clip_grad_norm", "NLLLoss2d", "_six",
    "_accumulate", "torch.tensor import", "tensor.Tensor", "_classes", "container_abcs", "pin_memory_batch",
    "HASH_REGEX", "_download_url_to_file", "urlparse", "_TensorBase", "_VF",
)  # fmt: skip


@rule("GF234", "renamed-torch-name", triggers=_TORCH_WORDS, turn=Turn.AFTER_FIXES)
def renamed_torch_name(module: Module) -> Iterator[Diagnostic]:
    """A PyTorch name that has a drop-in replacement.

    The `nn.init` functions and `clip_grad_norm` gained an underscore, `NLLLoss2d` is `NLLLoss`, and the `functorch`
    transforms moved to `torch.func`; the old names warn. What `torch._six` and a few private modules lent from the
    standard library is gone, and importing it fails.

    An import keeps its old local name when other files rely on it. Code that already tries both names, behind
    `except ImportError`, `hasattr` or a version check, is left alone, and so is a deprecated function that is only
    listed or compared.

    Before:

    ```python
    from torch import nn
    from torch._six import inf

    nn.init.xavier_uniform(layer.weight)
    nn.utils.clip_grad_norm(layer.parameters(), 5, norm_type=inf)
    ```

    After:

    ```python
    from torch import nn
    from math import inf

    nn.init.xavier_uniform_(layer.weight)
    nn.utils.clip_grad_norm_(layer.parameters(), 5, norm_type=inf)
    ```
    """
    for node, old, new, edits in renamings(module, _TORCH):
        if old in REMOVED_FROM_TORCH:
            yield Diagnostic(node, f"`{old}` was removed; use `{new}`.", Fix.safe(edits))
        elif not is_catalogued(module, node) and not _is_too_new(module, new):
            yield Diagnostic(node, f"`{old}` is deprecated; use `{new}`.", Fix.safe(edits))


def _is_too_new(module: Module, name: str) -> bool:
    return name.startswith("torch.func.") and supports_older_than(module, "torch", (2, 0))


@rule("GF235", "renamed-torchvision-name", triggers=("Scale", "RandomSizedCrop", "torchvision"), turn=Turn.AFTER_FIXES)
def renamed_torchvision_name(module: Module) -> Iterator[Diagnostic]:
    """A torchvision name that was removed in favour of another.

    `Scale` is `Resize`, `RandomSizedCrop` is `RandomResizedCrop`, and `load_state_dict_from_url` is in `torch.hub`.

    The first releases read a pair given to `Scale` as width and height, and later ones as height and width, so the
    fix is unsafe when the two sides may differ.

    Before:

    ```python
    from torchvision import transforms

    prepare = transforms.Compose([transforms.Scale(256), transforms.RandomSizedCrop(224)])
    ```

    After:

    ```python
    from torchvision import transforms

    prepare = transforms.Compose([transforms.Resize(256), transforms.RandomResizedCrop(224)])
    ```
    """
    for node, old, new, edits in renamings(module, REMOVED_FROM_TORCHVISION):
        message = f"`{old}` was removed; use `{new}`."
        if any(_scales_to_oblong(module, use) for use in _uses_of_scale(module, node)):
            yield Diagnostic(node, f"{message} Check that the size is (height, width).", Fix.unsafe(edits))
        else:
            yield Diagnostic(node, message, Fix.safe(edits))


def _uses_of_scale(module: Module, node: ast.AST) -> list[ast.AST]:
    statement = module.statement_of(node)
    if isinstance(statement, ast.ImportFrom):
        return [use for alias in statement.names if alias.name == "Scale" for use in uses_after(module, alias)]
    return [node] if last_name(node) == "Scale" else []


def _scales_to_oblong(module: Module, scale: ast.AST) -> bool:
    call = module.call_of(scale)
    size = call and argument(call, 0, "size")
    sizes = [node for _, node in origins(Site(module, size), True)] if size else []
    pairs = [part.elts for part in sizes if isinstance(part, ast.Tuple | ast.List) and len(part.elts) == 2]
    return not all(same_code(*written_key) for written_key in pairs)
