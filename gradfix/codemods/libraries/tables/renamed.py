"""Names that have a drop-in replacement. Those that only moved to another module are measured, and need no row."""


def _moved(old: str, new: str, names: str) -> dict[str, str]:
    return {f"{old}.{name}": f"{new}.{name}" for name in names.split()}


def _within(owner: str, **names: str) -> dict[str, str]:
    return {f"{owner}.{old}": f"{owner}.{new}" for old, new in names.items()}


_INITIALIZERS = (
    "uniform normal constant eye dirac xavier_uniform xavier_normal kaiming_uniform kaiming_normal orthogonal sparse"
)
_TRANSFORMS = "vmap grad grad_and_value vjp jvp jacrev jacfwd hessian functionalize"

DEPRECATED_IN_TORCH = {
    **{f"torch.nn.init.{name}": f"torch.nn.init.{name}_" for name in _INITIALIZERS.split()},
    **{f"functorch.{name}": f"torch.func.{name}" for name in _TRANSFORMS.split()},
    "torch.nn.utils.clip_grad_norm": "torch.nn.utils.clip_grad_norm_",
    "torch.nn.utils.clip_grad.clip_grad_norm": "torch.nn.utils.clip_grad.clip_grad_norm_",
    "torch.nn.NLLLoss2d": "torch.nn.NLLLoss",
    "torch.nn.modules.NLLLoss2d": "torch.nn.modules.NLLLoss",
    "torch.nn.modules.loss.NLLLoss2d": "torch.nn.modules.loss.NLLLoss",
}

REMOVED_FROM_TORCH = {
    "torch._six.string_classes": "(str, bytes)",
    "torch._six.int_classes": "int",
    "torch._six.container_abcs": "collections.abc",
    "torch._six.inf": "math.inf",
    "torch._six.nan": "math.nan",
    "torch._six.imap": "map",
    "torch._six.queue": "queue",
    "torch._six.builtins": "builtins",
    "torch._six.StringIO": "io.StringIO",
    "torch._six.FileNotFoundError": "FileNotFoundError",
    "torch._six.PY2": "False",
    "torch._six.PY3": "True",
    "torch._six.PY37": "True",
    "torch._utils._accumulate": "itertools.accumulate",
    "torch.tensor.Tensor": "torch.Tensor",
    "torch.tensor._TensorBase": "torch.Tensor",
    "torch._TensorBase": "torch.Tensor",
    "torch.nn._VF": "torch._VF",
    "torch.utils.data.dataset._accumulate": "itertools.accumulate",
    "torch.utils.data.dataloader.string_classes": "(str, bytes)",
    "torch.utils.data.dataloader.int_classes": "int",
    "torch.utils.data.dataloader.container_abcs": "collections.abc",
    "torch.utils.data.dataloader.pin_memory_batch": "torch.utils.data._utils.pin_memory.pin_memory",
    "torch.utils.model_zoo.HASH_REGEX": "torch.hub.HASH_REGEX",
    "torch.utils.model_zoo._download_url_to_file": "torch.hub.download_url_to_file",
    "torch.utils.model_zoo.urlparse": "urllib.parse.urlparse",
    "torch.hub._download_url_to_file": "torch.hub.download_url_to_file",
}

REMOVED_FROM_TORCHVISION = {
    "torchvision.transforms.Scale": "torchvision.transforms.Resize",
    "torchvision.transforms.RandomSizedCrop": "torchvision.transforms.RandomResizedCrop",
    "torchvision.transforms.transforms.Scale": "torchvision.transforms.transforms.Resize",
    "torchvision.transforms.transforms.RandomSizedCrop": "torchvision.transforms.transforms.RandomResizedCrop",
    "torchvision.transforms.functional.scale": "torchvision.transforms.functional.resize",
    "torchvision.models.utils.load_state_dict_from_url": "torch.hub.load_state_dict_from_url",
    "torchvision.models.vgg.cfg": "torchvision.models.vgg.cfgs",
}

_BUILTINS = {
    "int": "int", "float": "float", "complex": "complex", "object": "object", "str": "str", "unicode": "str",
    "alen": "len", "issubclass_": "issubclass",
}  # fmt: skip
_WITHIN_NUMPY = {
    "float_": "float64", "complex_": "complex128", "cfloat": "complex128", "singlecomplex": "complex64",
    "longfloat": "longdouble", "longcomplex": "clongdouble", "clongfloat": "clongdouble", "string_": "bytes_",
    "unicode_": "str_", "bool8": "bool_", "int0": "intp", "uint0": "uintp", "object0": "object_", "str0": "str_",
    "bytes0": "bytes_", "void0": "void",
    "Inf": "inf", "Infinity": "inf", "infty": "inf", "PINF": "inf", "NaN": "nan", "NAN": "nan",
    "product": "prod", "cumproduct": "cumprod", "alltrue": "all", "sometrue": "any", "round_": "round", "rank": "ndim",
    "trapz": "trapezoid", "mat": "asmatrix", "typeDict": "sctypeDict", "lib.pad": "pad",
    "AxisError": "exceptions.AxisError", "ComplexWarning": "exceptions.ComplexWarning",
    "RankWarning": "exceptions.RankWarning", "TooHardError": "exceptions.TooHardError",
    "ModuleDeprecationWarning": "exceptions.ModuleDeprecationWarning",
    "VisibleDeprecationWarning": "exceptions.VisibleDeprecationWarning",
    "compare_chararrays": "char.compare_chararrays",
    "format_parser": "rec.format_parser", "DataSource": "lib.npyio.DataSource",
    "byte_bounds": "lib.array_utils.byte_bounds",
}  # fmt: skip
_ELSEWHERE = {
    "NINF": "-numpy.inf", "PZERO": "0.0", "NZERO": "-0.0", "math": "math", "warnings": "warnings",
    "safe_eval": "ast.literal_eval",
}  # fmt: skip
RENAMED_IN_NUMPY = {
    **{f"numpy.{old}": f"numpy.{new}" for old, new in _WITHIN_NUMPY.items()},
    **{f"numpy.{old}": new for old, new in (_BUILTINS | _ELSEWHERE).items()},
}

MOVED_IN_SCIPY = _moved("scipy.misc", "scipy.special", "comb factorial factorial2 logsumexp")

_WINDOWS = """barthann bartlett blackman blackmanharris bohman boxcar chebwin cosine exponential flattop gaussian
general_gaussian hamming hann kaiser nuttall parzen triang tukey"""
_ARPACK = "scipy.sparse.linalg.eigen.arpack"
RENAMED_ELSEWHERE = {
    **_moved("scipy.signal", "scipy.signal.windows", _WINDOWS),
    **_moved(_ARPACK, "scipy.sparse.linalg", "eigs eigsh ArpackError ArpackNoConvergence"),
    **_within("scipy.integrate", trapz="trapezoid", cumtrapz="cumulative_trapezoid"),
    "scipy.signal.hanning": "scipy.signal.windows.hann",
    "scipy.linalg.pinv2": "scipy.linalg.pinv",
    "scipy.random": "numpy.random",
    **_within("PIL.Image", ANTIALIAS="LANCZOS", CUBIC="BICUBIC", LINEAR="BILINEAR", fromstring="frombytes"),
    **dict.fromkeys(("PIL.PILLOW_VERSION", "PIL.Image.PILLOW_VERSION"), "PIL.__version__"),
    **_moved(
        "sklearn.cross_validation", "sklearn.model_selection", "train_test_split cross_val_score cross_val_predict"
    ),
    **_moved("sklearn.grid_search", "sklearn.model_selection", "GridSearchCV RandomizedSearchCV ParameterGrid"),
    **_moved("sklearn.learning_curve", "sklearn.model_selection", "learning_curve validation_curve"),
    **_moved("sklearn.metrics.base", "sklearn.metrics._base", "_average_binary_score"),
    **_within("sklearn.metrics", calinski_harabaz_score="calinski_harabasz_score"),
    "sklearn.utils.fixes.signature": "inspect.signature",
    "sklearn.externals.joblib": "joblib",
    **dict.fromkeys(("matplotlib.cm.get_cmap", "matplotlib.pyplot.cm.get_cmap"), "matplotlib.pyplot.get_cmap"),
    **_moved("pandas.io.json", "pandas", "json_normalize"),
    **_moved("pandas.tools.plotting", "pandas.plotting", "scatter_matrix"),
    # `decodebytes` would refuse the text that Python 2 passed.
    **_within("base64", decodestring="b64decode", encodestring="encodebytes"),
    **_moved("distutils.core", "setuptools", "setup Extension Command"),
    **_moved("distutils.extension", "setuptools", "Extension"),
    **_moved("distutils.command.build_ext", "setuptools.command.build_ext", "build_ext"),
    "distutils.spawn.find_executable": "shutil.which",
    "imp.reload": "importlib.reload",
    "imp.new_module": "types.ModuleType",
    "pipes.quote": "shlex.quote",
    "re._pattern_type": "re.Pattern",
}
RENAMED_BY_OTHER_RULES = (
    DEPRECATED_IN_TORCH | REMOVED_FROM_TORCH | REMOVED_FROM_TORCHVISION | RENAMED_IN_NUMPY | MOVED_IN_SCIPY
)
