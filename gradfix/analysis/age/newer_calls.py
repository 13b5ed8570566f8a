"""The calls that an old release of PyTorch lacks, which show that a pin of that release is out of date."""

import ast
from collections import defaultdict
from pathlib import Path

from gradfix.analysis.age.compatibility import is_fallback
from gradfix.analysis.age.libraries import library_uses
from gradfix.analysis.age.pins import MAINTAINED, Release, bounds_at
from gradfix.analysis.age.readme import advises_maintained_release
from gradfix.analysis.names import is_torch_call, qualified_name
from gradfix.analysis.syntax import Project, per_round, per_run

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
    "nn.functional.silu nn.Unflatten atleast_1d atleast_2d nansum logit polar",
    (1, 8): "fx nan_to_num tile diff kron swapaxes broadcast_to tensor_split nn.LazyLinear "
    "column_stack xlogy nn.LazyConv2d nn.PixelUnshuffle use_deterministic_algorithms profiler",
    (1, 9): "inference_mode special permute nn.Mish nn.HuberLoss take_along_dim nn.functional.huber_loss "
    "nn.utils.parametrize nn.utils.parametrizations",
    (1, 10): "autocast isin concat cov optim.RAdam optim.NAdam optim.lr_scheduler.LinearLR "
    "aminmax nanmean optim.lr_scheduler.SequentialLR autograd.graph",
    (1, 11): "argwhere asarray adjoint",
    (1, 12): "amp backends.mps set_float32_matmul_precision nn.Dropout1d",
    (2, 0): "compile func set_default_device nn.functional.scaled_dot_product_attention vmap "
    "optim.lr_scheduler.LRScheduler",
    (2, 4): "nn.RMSNorm nn.functional.rms_norm get_default_device",
}
_KEYWORDS = {
    "approximate": (1, 12),
    "weights_only": (1, 13),
    "label_smoothing": (1, 10),
    "use_reentrant": (1, 11),
    "indexing": (1, 10),
}
# No other library has these keywords and members, so they count on any object.
_DISTINCTIVE = {
    (1, 5): "memory_format",
    (1, 7): "set_to_none persistent_workers amax amin movedim",
    (1, 8): "rounding_mode nan_to_num register_full_backward_hook",
    (1, 11): "mT mH",
    (2, 0): "setup_context untyped_storage",
}
_WORDS = {word: release for release, words in _DISTINCTIVE.items() for word in words.split()}
# The `match` statement needs Python 3.10, on which no older PyTorch runs.
_MATCH = {"case": (1, 11)}
# With a requirement of one of these releases, no old PyTorch can be installed.
_COMPANIONS = {"python": (3, 10), "torchvision": (0, 8)}
INTRODUCED = {f"torch.{name}": release for release, names in _NAMES.items() for name in names.split()}


@per_run
def outdated_pins(project: Project) -> frozenset[Path | None]:
    """The folders whose pin of PyTorch is older than a call in their code, or than what else they require."""
    found = set[Path | None]()
    for path in project.paths:
        _, pin, folder = bounds_at(project, path.parent, "torch")
        if not pin or not folder or folder in found:
            continue
        if needs_newer(project, path, pin) or _is_overtaken(project, folder, pin):
            found.add(folder)
    return frozenset(found)


@per_round()
def _is_overtaken(project: Project, folder: Path, pin: Release) -> bool:
    oldest = {name: bounds_at(project, folder, name) for name in _COMPANIONS}
    is_required = any(
        bounds.folder == folder and (bounds.oldest or (0, 0)) >= _COMPANIONS[name] for name, bounds in oldest.items()
    )
    return pin < MAINTAINED and (is_required or advises_maintained_release(folder))


def needs_newer(project: Project, path: Path, pin: Release) -> bool:
    names = _newer_names(project, pin).get(path)
    module = project.module(path) if names else None
    if not module or not names:
        return False
    if names & _MATCH.keys() and module.nodes(ast.Match):
        return True
    calls = [(call, given) for call in module.nodes(ast.Call) for given in call.keywords if given.arg in names]
    given = [node for call, node in calls if node.arg in _WORDS or is_torch_call(module, call)]
    members = [node for node in module.attributes(*(names & _WORDS.keys())) if not qualified_name(module, node)]
    methods = [node for node in module.nodes(ast.FunctionDef) if node.name == "setup_context" and node.name in names]
    written = [*given, *members, *methods]
    return any(library_uses(module, names)) or not all(is_fallback(module, node) for node in written)


@per_round()
def _newer_names(project: Project, pin: Release) -> dict[Path, set[str]]:
    """For each file, the names and keywords from after the release that it seems to mention."""
    found = defaultdict(set)
    for name, since in (INTRODUCED | _KEYWORDS | _WORDS | _MATCH).items():
        for path in project.mentioning(name.rpartition(".")[2]) if since > pin else ():
            found[path].add(name)
    return found
