"""The arguments of builtins, PyTorch and NumPy that must be whole numbers."""

import ast
from enum import Enum, auto

from gradfix.analysis.age import is_certainly_python2, is_defined_in_project, ran_on_python2, shows_python2
from gradfix.analysis.graph import callees, origins
from gradfix.analysis.names import external_bases, is_class, is_super_call, qualified_name
from gradfix.analysis.syntax import FunctionNode, Module, Site, is_name, last_name, positional_parameters, walk
from gradfix.analysis.torch_ops import words
from gradfix.analysis.values import Kind, values_of

_ALL = range(99)


def _taking(positions: range, owner: str, names: str) -> dict[str, range]:
    return dict.fromkeys((owner + name for name in names.split()), positions)


_TENSOR_METHODS = {
    **_taking(_ALL, "", "view reshape resize_ narrow chunk unfold topk kthvalue new_zeros new_ones new_empty"),
    **_taking(range(1), "", "new_full"),
    **_taking(range(3), "", "as_strided unsqueeze permute"),
}
# Other classes have methods of these names too, which may take floats.
_COMMON_METHODS = {**_taking(_ALL, "", "expand repeat split select new roll"), **_taking(range(1), "", "insert")}
_FUNCTIONS = {
    **_taking(_ALL, "", "builtins.range builtins.chr random.randrange random.randint"),
    **_taking(_ALL, "torch.", "zeros ones empty rand randn eye randperm randint"),
    **_taking(_ALL, "numpy.random.", "rand randn"),
    **_taking(range(1), "numpy.", "zeros ones empty full eye identity ndarray"),
    **_taking(range(1), "torch.", "Size full"),
    **_taking(range(1, 4), "torch.", "reshape narrow chunk split topk kthvalue select roll triu tril multinomial"),
    **_taking(range(1, 2), "numpy.", "reshape tile split array_split roll pad resize random.choice"),
    **_taking(range(1, 2), "", "random.sample cv2.resize torch.utils.data.DataLoader"),
    **_taking(range(1, 2), "torch.nn.functional.", "pad interpolate upsample upsample_bilinear upsample_nearest"),
    **_taking(range(1, 2), "torch.nn.functional.", "pixel_shuffle group_norm"),
    **_taking(range(1, 5), "torch.nn.functional.", "unfold"),
    **_taking(range(2, 3), "", "torch.linspace numpy.linspace numpy.random.normal numpy.random.uniform"),
    **_taking(range(1, 4), "", "itertools.islice"),
    **_taking(range(3), "", "builtins.slice"),
}
# These take a float today, and round it in their own way.
_ROUNDING = words(
    """numpy.array_split numpy.roll numpy.rot90 numpy.tri numpy.tril numpy.triu numpy.triu_indices
    numpy.tril_indices torchvision.transforms.CenterCrop torchvision.transforms.RandomCrop"""
)
_TAKE_SIZE_OR_DATA = ("numpy.random.permutation",)
# These take floats, and then give other elements.
_RANGES = ("numpy.arange", "torch.arange")
# How many leading arguments are sizes, by the start of the class's name.
_LAYERS = {
    "Linear": 2, "Bilinear": 3, "Conv": 7, "BatchNorm": 1, "InstanceNorm": 1, "LayerNorm": 1, "GroupNorm": 2,
    "Embedding": 2, "LSTM": 3, "GRU": 3, "RNN": 3, "MaxPool": 4, "MaxUnpool": 3, "AvgPool": 3, "Adaptive": 1,
    "ZeroPad": 1, "ReflectionPad": 1, "ReplicationPad": 1, "ConstantPad": 1, "PixelShuffle": 1, "PReLU": 1,
    "Upsampl": 1, "Unfold": 4, "Resize": 1, "Scale": 1, "CenterCrop": 1, "RandomCrop": 2, "LocalResponseNorm": 1,
}  # fmt: skip
_LAYER_KEYWORDS = words(
    """kernel_size stride padding output_padding dilation groups in_channels out_channels in_features out_features
    num_features input_size hidden_size num_layers embedding_dim num_embeddings"""
)
_KEYWORDS = {*_LAYER_KEYWORDS, *words("output_size size shape batch_size num_workers dim axis k num steps chunks")}
_FLOAT_KEYWORDS = ("gamma", "LocalResponseNorm", "local_response_norm")
_FILLERS = words("zero_ fill_ normal_ uniform_ bernoulli_ random_")


class Need(Enum):
    """How sure it is that a place takes only whole numbers."""

    CERTAIN = auto()
    LIKELY = auto()
    # In `torch.Tensor(a)` and `a * [w, h]`, `a` may be an array too.
    UNLESS_DATA = auto()


def need_of_argument(module: Module, call: ast.Call, argument: ast.AST, is_bare: bool) -> Need | None:
    """Whether `call` goes wrong if `argument` is a float or, unless it `is_bare`, a tuple that holds one."""
    name, implicit = _library_callee(module, call)
    need = Need.LIKELY if name in _ROUNDING else Need.CERTAIN
    if isinstance(given := module.parent(argument), ast.keyword):
        found = _need_of_keyword(module, call, name, given.arg)
        return need if found is Need.CERTAIN else found
    owner, _, last = name.rpartition(".")
    is_constructor = owner in ("torch", "torch.cuda") and last.endswith("Tensor")
    is_new = not name and last_name(call.func) == "new" and _is_sizing_method(module, call, 0)
    if is_constructor or is_new or name in _TAKE_SIZE_OR_DATA:
        return _need_of_constructor(module, call, argument, is_bare)
    if name in _RANGES:
        return Need.LIKELY if len(call.args) < 3 and is_bare and is_certainly_python2(module) else None
    position = next(index for index, item in enumerate(call.args) if item is argument) - implicit
    return need if position >= 0 and _takes_size_at(module, call, name, position) else None


def _library_callee(module: Module, call: ast.Call) -> tuple[str, int]:
    """The full name of what takes the arguments, and how many of them stand for `self`.

    A subclass of a layer counts as the layer if it has no constructor, or one that only hands `*args` on.
    """
    func = call.func
    if name := qualified_name(module, func):
        return name.removesuffix(".__init__"), name.endswith(".__init__")
    if isinstance(func, ast.Attribute) and func.attr == "__init__" and is_super_call(func.value):
        owner = module.enclosing(call, ast.ClassDef)
        classes = [Site(module, owner)] if owner else []
    else:
        classes = [source for source in origins(Site(module, func)) if is_class(source)]
    bases = {base for cls in classes for base in external_bases(cls)[:1]}
    is_inherited = len(bases) == 1 and all(
        _only_forwards(invocation.function.node) for invocation in callees(module, call)
    )
    return bases.pop() if is_inherited else "", 0


def _only_forwards(constructor: ast.AST) -> bool:
    assert isinstance(constructor, FunctionNode)
    rest = constructor.args.vararg
    if not rest or len(positional_parameters(constructor)) > 1:
        return False
    calls = [part for part in walk(constructor) if isinstance(part, ast.Call) and last_name(part.func) == "__init__"]
    starred = [call.args[0] for call in calls if call.args and isinstance(call.args[0], ast.Starred)]
    return any(is_name(part.value, rest.arg) for part in starred)


def _need_of_keyword(module: Module, call: ast.Call, name: str, keyword: str | None) -> Need | None:
    if keyword not in _KEYWORDS or any(word in name for word in _FLOAT_KEYWORDS):
        return None
    if name.startswith(("torch.", "numpy.")) or _is_sizing_method(module, call, 0):
        return Need.CERTAIN
    if keyword not in _LAYER_KEYWORDS or name not in ("", "builtins.dict") or not shows_python2(module):
        return None
    # A function that names the parameter shows for itself what it does with it.
    value = next(given.value for given in call.keywords if given.arg == keyword)
    return None if any(invocation.parameter_for(value) for invocation in callees(module, call)) else Need.LIKELY


def _need_of_constructor(module: Module, call: ast.Call, argument: ast.AST, is_bare: bool) -> Need | None:
    if isinstance(argument, ast.Starred):
        return Need.CERTAIN
    if not is_bare:
        return None
    return Need.CERTAIN if len(call.args) > 1 or module.attribute_of(call) in _FILLERS else Need.UNLESS_DATA


def _takes_size_at(module: Module, call: ast.Call, name: str, position: int) -> bool:
    owner, _, last = name.rpartition(".")
    if not name:
        return is_name(call.func, "xrange") or _is_sizing_method(module, call, position)
    if owner in ("torch.nn", "torchvision.transforms") or owner.startswith("torch.nn.modules"):
        return any(last.startswith(layer) and position < count for layer, count in _LAYERS.items())
    if owner == "torch.nn.functional" and last.startswith(("conv", "max_pool", "avg_pool", "adaptive_")):
        return position > (2 if last.startswith("conv") else 0)
    return position in _FUNCTIONS.get(name, ())


def _is_sizing_method(module: Module, call: ast.Call, position: int) -> bool:
    if not isinstance(method := call.func, ast.Attribute):
        return False
    if position in _COMMON_METHODS.get(method.attr, ()):
        is_known = ran_on_python2(module) or values_of(module, method.value).seen_as(Kind.TENSOR, Kind.ARRAY)
        return is_known and not callees(module, call)
    if position not in _TENSOR_METHODS.get(method.attr, ()) or callees(module, call):
        return False
    is_also_own = is_defined_in_project(module, method.attr)
    return not is_also_own or values_of(module, method.value).seen_as(Kind.TENSOR, Kind.ARRAY)
