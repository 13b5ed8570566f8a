"""Where each of PyTorch's losses takes `size_average`, `reduce` and `reduction`."""

import ast
from typing import NamedTuple

from gradfix.analysis.age import library_callee
from gradfix.analysis.syntax import Module, argument

_FLAGS = "size_average reduce reduction"
_INDEXED = "weight size_average ignore_index reduce reduction"
_POISSON = "log_input full size_average eps reduce reduction"
_CLASSES = {
    "BCELoss": f"weight {_FLAGS}",
    "BCEWithLogitsLoss": f"weight {_FLAGS} pos_weight",
    "CosineEmbeddingLoss": f"margin {_FLAGS}",
    "CrossEntropyLoss": f"{_INDEXED} label_smoothing",
    "HingeEmbeddingLoss": f"margin {_FLAGS}",
    "KLDivLoss": f"{_FLAGS} log_target",
    "L1Loss": _FLAGS,
    "MSELoss": _FLAGS,
    "MarginRankingLoss": f"margin {_FLAGS}",
    "MultiLabelMarginLoss": _FLAGS,
    "MultiLabelSoftMarginLoss": f"weight {_FLAGS}",
    "MultiMarginLoss": f"p margin weight {_FLAGS}",
    "NLLLoss": _INDEXED,
    "NLLLoss2d": _INDEXED,
    "PoissonNLLLoss": _POISSON,
    "SmoothL1Loss": f"{_FLAGS} beta",
    "SoftMarginLoss": _FLAGS,
    "TripletMarginLoss": f"margin p eps swap {_FLAGS}",
}
_FUNCTIONS = {
    "binary_cross_entropy": f"input target weight {_FLAGS}",
    "binary_cross_entropy_with_logits": f"input target weight {_FLAGS} pos_weight",
    "cosine_embedding_loss": f"input1 input2 target margin {_FLAGS}",
    "cross_entropy": f"input target {_INDEXED} label_smoothing",
    "hinge_embedding_loss": f"input target margin {_FLAGS}",
    "kl_div": f"input target {_FLAGS} log_target",
    "l1_loss": f"input target {_FLAGS} weight",
    "margin_ranking_loss": f"input1 input2 target margin {_FLAGS}",
    "mse_loss": f"input target {_FLAGS} weight",
    "multi_margin_loss": f"input target p margin weight {_FLAGS}",
    "multilabel_margin_loss": f"input target {_FLAGS}",
    "multilabel_soft_margin_loss": f"input target weight {_FLAGS}",
    "nll_loss": f"input target {_INDEXED}",
    "poisson_nll_loss": f"input target {_POISSON}",
    "smooth_l1_loss": f"input target {_FLAGS} beta",
    "soft_margin_loss": f"input target {_FLAGS}",
    "triplet_margin_loss": f"anchor positive negative margin p eps swap {_FLAGS}",
}
_HOMES = ("torch.nn", "torch.nn.modules", "torch.nn.modules.loss")
LOSS_CLASSES = {
    **{f"{home}.{name}": parameters for name, parameters in _CLASSES.items() for home in _HOMES},
    "torch.nn.modules.loss._Loss": _FLAGS,
    "torch.nn.modules.loss._WeightedLoss": f"weight {_FLAGS}",
}
SIGNATURES = LOSS_CLASSES | {f"torch.nn.functional.{name}": parameters for name, parameters in _FUNCTIONS.items()}
LOSS_NAMES = (*_CLASSES, *_FUNCTIONS)


class LossCall(NamedTuple):
    """A call that runs a loss function or a loss's constructor. `parameters` name its positional arguments."""

    call: ast.Call
    parameters: list[str]

    def given(self, name: str) -> ast.expr | None:
        return argument(self.call, self.parameters.index(name), name)


def loss_call(module: Module, call: ast.Call) -> LossCall | None:
    callee = library_callee(module, call)
    if not callee or callee.name not in SIGNATURES:
        return None
    return LossCall(call, ["self"] * callee.explicit_self + SIGNATURES[callee.name].split())
