"""The arguments of builtins, PyTorch and NumPy that must be whole numbers."""

import ast

from gradfix.analysis.calls import callees
from gradfix.analysis.module import Module
from gradfix.analysis.python2.tables import words
from gradfix.analysis.symbols import qualified_name
from gradfix.analysis.tree import is_name

_ALL = 99
# How many leading arguments must be whole numbers.
_METHODS = dict.fromkeys(
    words(
        """view reshape expand repeat resize_ narrow chunk split select unfold topk kthvalue new_zeros new_ones
    new_empty size squeeze unsqueeze permute transpose zfill seek"""
    ),
    _ALL,
) | dict.fromkeys(("insert", "new_full", "ljust", "rjust", "center"), 1)
_FUNCTIONS = {
    **dict.fromkeys(words("builtins.range builtins.chr random.randrange random.randint"), _ALL),
    **dict.fromkeys((f"torch.{each}" for each in words("zeros ones empty rand randn eye randperm randint")), _ALL),
    **dict.fromkeys((f"numpy.random.{each}" for each in ("rand", "randn", "permutation")), _ALL),
    **dict.fromkeys((f"numpy.{each}" for each in words("zeros ones empty full eye identity ndarray")), 1),
    **dict.fromkeys(("torch.Size", "torch.full"), 1),
    "builtins.slice": _ALL,
}
# The positions that must be whole numbers, where other arguments come first.
_LATER_ARGUMENTS = {
    **dict.fromkeys((f"torch.{each}" for each in words("reshape narrow chunk split topk kthvalue select")), (1, 2, 3)),
    **dict.fromkeys((f"numpy.{each}" for each in words("reshape tile split roll pad resize random.choice")), (1,)),
    **dict.fromkeys(("torch.linspace", "numpy.linspace", "numpy.random.normal", "numpy.random.uniform"), (2,)),
    **dict.fromkeys(("random.sample", "cv2.resize", "torch.utils.data.DataLoader"), (1,)),
    **dict.fromkeys((f"torch.nn.functional.{each}" for each in ("pad", "interpolate", "upsample")), (1,)),
    "itertools.islice": (1, 2, 3),
}
_LAYERS = {
    "Linear": 2, "Bilinear": 3, "Conv": 8, "BatchNorm": 1, "InstanceNorm": 1, "LayerNorm": 1, "GroupNorm": 2,
    "Embedding": 2, "LSTM": 3, "GRU": 3, "RNN": 3, "MaxPool": 4, "MaxUnpool": 3, "AvgPool": 3, "Adaptive": 1,
    "ZeroPad": 1, "ReflectionPad": 1, "ReplicationPad": 1, "ConstantPad": 1, "PixelShuffle": 1, "PReLU": 1,
    "Upsampl": 1, "Unfold": 4, "Resize": 1, "Scale": 1, "CenterCrop": 1, "RandomCrop": 2, "Pad": 1,
}  # fmt: skip
_KEYWORDS = frozenset(
    words(
        """kernel_size stride padding output_padding dilation groups in_channels out_channels in_features out_features
    num_features input_size hidden_size num_layers embedding_dim num_embeddings output_size size shape
    batch_size num_workers dim axis k num steps chunks"""
    )
)
_LIBRARIES = ("torch.", "torchvision.", "numpy.")


def needs_whole_number(module: Module, call: ast.Call, argument: ast.AST, is_bare: bool) -> bool:
    """Whether `call` fails if `argument` is a float or, unless it `is_bare`, a tuple that holds one."""
    name = qualified_name(module, call.func)
    if isinstance(given := module.parent(argument), ast.keyword):
        return given.arg in _KEYWORDS and (name.startswith(_LIBRARIES) if name else _is_sizing_method(module, call))
    position = next(index for index, each in enumerate(call.args) if each is argument)
    if not name:
        if isinstance(call.func, ast.Attribute) and call.func.attr == "new":
            return is_bare or isinstance(argument, ast.Starred)
        return is_name(call.func, "xrange") or (_is_sizing_method(module, call, position))
    owner, _, last = name.rpartition(".")
    if owner in ("torch", "torch.cuda") and last.endswith("Tensor"):
        return is_bare or isinstance(argument, ast.Starred)
    if owner in ("torch.nn", "torchvision.transforms"):
        return any(last.startswith(layer) and position < count for layer, count in _LAYERS.items())
    if owner == "torch.nn.functional" and last.startswith(("conv", "max_pool", "avg_pool", "adaptive_")):
        return position > 0
    return position < _FUNCTIONS.get(name, 0) or position in _LATER_ARGUMENTS.get(name, ())


def _is_sizing_method(module: Module, call: ast.Call, position: int = 0) -> bool:
    is_listed = isinstance(call.func, ast.Attribute) and position < _METHODS.get(call.func.attr, 0)
    return is_listed and not callees(module, call)
