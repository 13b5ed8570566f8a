"""The oldest releases that have what the repairs write."""

import re
from collections.abc import Sequence

from gradfix.model import Change

_TORCH, _NUMPY, _VISION = "PyTorch", "NumPy", "torchvision"
# What fixes write, by the release that brought it. Everything else is in PyTorch 0.4.
_SINCE = {
    (
        _TORCH,
        (0, 4),
    ): r"\.apply\b|\.item\(|\.detach\(|no_grad\b|_grad_enabled\b|requires_grad_\b|\.reshape\(",
    (_TORCH, (0, 4, 1)): r"reduction=|\.interpolate\b",
    (_TORCH, (1, 0)): r"reduction=.mean",
    (_TORCH, (1, 1)): r"\bcholesky_(?:solve|inverse)\b|\blu_unpack\b",
    (_TORCH, (1, 2)): r"\.bool\(\)|torch\.bool\b",
    (_TORCH, (1, 5)): r"\._conv_forward\b",
    (_TORCH, (1, 6)): r"\bview_as_(?:real|complex)\b|recompute_scale_factor=",
    (_TORCH, (1, 7)): r"torch\.(?:outer|atleast_1d)\b|set_to_none=|return_complex=",
    (_TORCH, (1, 8)): r"rounding_mode=|\bfft\.i?r?fftn\b|\blinalg\.(?:cholesky|qr|solve|eigh|eigvalsh|matrix_rank)\b",
    (_TORCH, (1, 9)): r"\blinalg\.(?:eig|eigvals|lstsq|multi_dot)\b",
    (_TORCH, (1, 10)): r"\bFunctionCtx\b|\bsaved_tensors_hooks\b|\blinalg\.cholesky\(.*upper=",
    (_TORCH, (1, 11)): r"\.mT\b|use_reentrant=|\blinalg\.(?:lu_factor|lu_factor_ex|solve_triangular)\b",
    (_TORCH, (1, 12)): r"(?<!cuda\.)(?<!cpu\.)\bamp(?:\.| import .*)autocast\b",
    (_TORCH, (1, 13)): r"weights_only=|\blinalg\.lu_solve\b",
    (_TORCH, (2, 0)): r"torch\.func\b|def setup_context\b",
    (_TORCH, (2, 1)): r"\btorch_ffi_port\b",
    (_TORCH, (2, 3)): r"(?<!cuda\.)(?<!cpu\.)\bamp(?:\.| import .*)GradScaler\b",
    (_TORCH, (2, 4)): r"(?<!cuda\.)\bamp(?:\.| import .*)custom_[fb]wd\b",
    (_NUMPY, (1, 13)): r"\b(?:np|numpy)(?:\.| import .*)isin\b",
    (_NUMPY, (1, 25)): r"\b(?:np|numpy)\.exceptions\b",
    (_NUMPY, (2, 0)): r"\b(?:np|numpy)(?:\.| import .*)(?:trapezoid|lib\.array_utils)\b",
    (_VISION, (0, 9)): r"value_range=",
    (_VISION, (0, 13)): r"\bweights(?:_backbone)?=",
}


def oldest_releases(changes: Sequence[Change]) -> str:
    """A sentence on what the new code needs, or nothing if it needs no library. Untouched code is not judged."""
    edited = [change for change in changes if not change.is_new]
    pairs = [(set(change.before.splitlines()), set(change.after.splitlines())) for change in edited]
    removed = b"\n".join(line for before, after in pairs for line in before - after)
    added = b"\n".join(line for before, after in pairs for line in after - before)
    needed: dict[str, tuple[int, ...]] = {}
    for (library, release), pattern in _SINCE.items():
        if len(re.findall(pattern.encode(), added)) > len(re.findall(pattern.encode(), removed)):
            needed[library] = max(release, needed.get(library, ()))
    named = [f"{library} {'.'.join(map(str, release))}" for library, release in needed.items()]
    return f"The changes need at least {' and '.join(named)}." if named else ""
