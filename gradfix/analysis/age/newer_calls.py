"""The calls that an old release of PyTorch lacks, which show that a pin of that release is out of date."""

import ast
from collections import defaultdict
from pathlib import Path

from gradfix.analysis.age.compatibility import is_fallback
from gradfix.analysis.age.libraries import library_uses
from gradfix.analysis.age.pins import Release, bounds_at
from gradfix.analysis.names import is_torch_call
from gradfix.analysis.syntax import Module, Project, per_round, per_run

_NAMES = {
    (0, 4): "no_grad set_grad_enabled device tensor where full as_tensor float32 int64 nn.init.xavier_uniform_",
    (1, 0): "nn.CTCLoss nn.CELU broadcast_tensors jit.script",
    (1, 1): "bool BoolTensor nn.Identity nn.SyncBatchNorm nn.MultiheadAttention repeat_interleave "
    "cdist nn.functional.one_hot optim.lr_scheduler.CyclicLR optim.lr_scheduler.CosineAnnealingWarmRestarts",
    (1, 2): "nn.Flatten nn.Transformer nn.TransformerEncoderLayer optim.AdamW nn.functional.gelu "
    "nn.TransformerEncoder utils.data.IterableDataset bitwise_not",
    (1, 3): "logical_not logical_xor optim.lr_scheduler.OneCycleLR bfloat16",
    (1, 4): "nn.GELU optim.lr_scheduler.MultiplicativeLR",
    (1, 5): "true_divide square cummax logical_and logical_or channels_last autograd.functional",
    (1, 6): "cuda.amp nn.Hardswish view_as_real view_as_complex logaddexp searchsorted bucketize",
    (1, 7): "linalg maximum minimum amax amin outer clip count_nonzero hstack vstack movedim quantile nn.SiLU "
    "nn.functional.silu nn.Unflatten",
    (1, 8): "fx nan_to_num tile diff kron swapaxes broadcast_to tensor_split nn.LazyLinear",
    (1, 9): "inference_mode special permute nn.Mish nn.HuberLoss take_along_dim",
    (1, 10): "autocast isin concat cov optim.RAdam optim.NAdam optim.lr_scheduler.LinearLR",
    (1, 12): "amp backends.mps",
    (2, 0): "compile func set_default_device nn.functional.scaled_dot_product_attention",
}
_KEYWORDS = {"rounding_mode": (1, 8), "weights_only": (1, 13), "label_smoothing": (1, 10), "use_reentrant": (1, 11)}
INTRODUCED = {f"torch.{name}": release for release, names in _NAMES.items() for name in names.split()}


@per_run
def outdated_pins(project: Project) -> frozenset[Path | None]:
    """The folders whose pin of PyTorch is older than a call in their code."""
    found = set[Path | None]()
    for path in project.paths:
        _, pin, folder = bounds_at(project, path.parent, "torch")
        if pin and folder not in found and needs_newer(project, path, pin):
            found.add(folder)
    return frozenset(found)


def needs_newer(project: Project, path: Path, pin: Release) -> bool:
    names = _newer_names(project, pin).get(path)
    module = project.module(path) if names else None
    if not module or not names:
        return False
    given = [node for node in module.nodes(ast.keyword) if node.arg in names]
    return any(library_uses(module, names)) or any(_is_given_to_torch(module, node) for node in given)


@per_round()
def _newer_names(project: Project, pin: Release) -> dict[Path, set[str]]:
    """For each file, the names and keywords from after the release that it seems to mention."""
    found = defaultdict(set)
    for name, since in (INTRODUCED | _KEYWORDS).items():
        for path in project.mentioning(name.rpartition(".")[2]) if since > pin else ():
            found[path].add(name)
    return found


def _is_given_to_torch(module: Module, given: ast.keyword) -> bool:
    call = module.parent(given)
    is_torch = isinstance(call, ast.Call) and (given.arg == "rounding_mode" or is_torch_call(module, call))
    return is_torch and not is_fallback(module, call)
