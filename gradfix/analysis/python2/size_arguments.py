"""The arguments of builtins, PyTorch and NumPy that must be whole numbers."""

import ast

from gradfix.analysis.calls import callees
from gradfix.analysis.module import Module
from gradfix.analysis.python2.evidence import shows_python2
from gradfix.analysis.symbols import qualified_name
from gradfix.analysis.tree import is_name
from gradfix.analysis.values import Kind, values_of
from gradfix.analysis.values.tables import words

_ALL = range(99)


def _taking(positions: range, owner: str, names: str) -> dict[str, range]:
    return dict.fromkeys((owner + name for name in names.split()), positions)


_TENSOR_METHODS = {
    **_taking(_ALL, "", "view reshape resize_ narrow chunk unfold topk kthvalue new_zeros new_ones new_empty"),
    **_taking(range(1), "", "new_full"),
}
# Other classes have methods of these names too, which may take floats.
_COMMON_METHODS = {**_taking(_ALL, "", "expand repeat split select new"), **_taking(range(1), "", "insert")}
_FUNCTIONS = {
    **_taking(_ALL, "", "builtins.range builtins.chr random.randrange random.randint"),
    **_taking(_ALL, "torch.", "zeros ones empty rand randn eye randperm randint"),
    **_taking(_ALL, "numpy.random.", "rand randn permutation"),
    **_taking(range(1), "numpy.", "zeros ones empty full eye identity ndarray"),
    **_taking(range(1), "torch.", "Size full"),
    **_taking(range(1, 4), "torch.", "reshape narrow chunk split topk kthvalue select"),
    **_taking(range(1, 2), "numpy.", "reshape tile split roll pad resize random.choice"),
    **_taking(range(1, 2), "", "random.sample cv2.resize torch.utils.data.DataLoader"),
    **_taking(range(1, 2), "torch.nn.functional.", "pad interpolate upsample"),
    **_taking(range(2, 3), "", "torch.linspace numpy.linspace numpy.random.normal numpy.random.uniform"),
    **_taking(range(1, 4), "", "itertools.islice"),
}
# How many leading arguments are sizes, by the start of the class's name.
_LAYERS = {
    "Linear": 2, "Bilinear": 3, "Conv": 7, "BatchNorm": 1, "InstanceNorm": 1, "LayerNorm": 1, "GroupNorm": 2,
    "Embedding": 2, "LSTM": 3, "GRU": 3, "RNN": 3, "MaxPool": 4, "MaxUnpool": 3, "AvgPool": 3, "Adaptive": 1,
    "ZeroPad": 1, "ReflectionPad": 1, "ReplicationPad": 1, "ConstantPad": 1, "PixelShuffle": 1, "PReLU": 1,
    "Upsampl": 1, "Unfold": 4, "Resize": 1, "Scale": 1,
}  # fmt: skip
_KEYWORDS = words(
    """kernel_size stride padding output_padding dilation groups in_channels out_channels in_features out_features
    num_features input_size hidden_size num_layers embedding_dim num_embeddings output_size size shape batch_size
    num_workers dim axis k num steps chunks"""
)


def needs_whole_number(module: Module, call: ast.Call, argument: ast.AST, is_bare: bool) -> bool:
    """Whether `call` fails if `argument` is a float or, unless it `is_bare`, a tuple that holds one."""
    name = qualified_name(module, call.func)
    if isinstance(given := module.parent(argument), ast.keyword):
        is_library = name.startswith(("torch.", "numpy.")) and "gamma" not in name if name else False
        return given.arg in _KEYWORDS and (is_library or _is_sizing_method(module, call, 0))
    position = next(index for index, each in enumerate(call.args) if each is argument)
    owner, _, last = (name or "").rpartition(".")
    is_constructor = owner in ("torch", "torch.cuda") and last.endswith("Tensor")
    # A tuple or list is the new tensor's data.
    is_size = is_bare or isinstance(argument, ast.Starred)
    if not name:
        is_data = getattr(call.func, "attr", "") == "new" and not is_size
        return is_name(call.func, "xrange") or (not is_data and _is_sizing_method(module, call, position))
    if is_constructor:
        return is_size
    if owner in ("torch.nn", "torchvision.transforms"):
        return any(last.startswith(layer) and position < count for layer, count in _LAYERS.items())
    if owner == "torch.nn.functional" and last.startswith(("conv", "max_pool", "avg_pool", "adaptive_")):
        return position > (2 if last.startswith("conv") else 0)
    return position in _FUNCTIONS.get(name, ())


def _is_sizing_method(module: Module, call: ast.Call, position: int) -> bool:
    if not isinstance(method := call.func, ast.Attribute):
        return False
    if position in _COMMON_METHODS.get(method.attr, ()):
        is_known = shows_python2(module) or values_of(module, method.value).seen_as(Kind.TENSOR, Kind.ARRAY)
        return is_known and not callees(module, call)
    return position in _TENSOR_METHODS.get(method.attr, ()) and not callees(module, call)
