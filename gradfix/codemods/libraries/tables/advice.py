"""The way forward from names and members that have no drop-in replacement."""

KERNELS = "call the matching function of `torch.nn.functional`, and let autograd find the gradient"
_SAMPLING = "sample from `torch.distributions`, and minimize `-distribution.log_prob(action) * reward`"
_LOADER = "iterate over a `DataLoader`, and customize it with `collate_fn`, `sampler` and `worker_init_fn`"
_URLS = "pass `weights=` to the model, or take the `url` of its weights enum, such as `ResNet50_Weights.IMAGENET1K_V1`"
_COMPLEX = "which works on complex tensors; `torch.view_as_real` and `view_as_complex` convert from and to pairs"
_LOADER_PARTS = "DataLoaderIter _DataLoaderIter _worker_loop _pin_memory_loop _use_shared_memory numpy_type_map"
_MODEL_FILES = "alexnet densenet googlenet inception mobilenet resnet shufflenetv2 squeezenet vgg"
_FFT = {"fft": "fftn", "ifft": "ifftn", "rfft": "rfftn", "irfft": "irfftn"}
_PSTRF = "use `torch.linalg.cholesky`, or `scipy.linalg.lapack.dpstrf` where pivoting is needed"

GONE_FROM_TORCH = {
    "torch.utils.ffi": "rebuild the extension with a script that calls `create_extension`, which GF294 ports",
    "torch._thnn": KERNELS,
    "torch.nn.backends.thnn.backend": KERNELS,
    "torch.nn._functions": KERNELS,
    "torch.legacy": "rebuild the model with `torch.nn`, and convert its weights once under PyTorch 0.4",
    "torch.utils.serialization.load_lua": "read `.t7` files with the `torchfile` package",
    "torch.utils.trainer": "write the training loop out, or copy the package from PyTorch 0.4",
    "torch.autograd.stochastic_function": _SAMPLING,
    "torch.autograd.StochasticFunction": _SAMPLING,
    "torch.autograd.function.traceable": "drop the decorator",
    "torch.autograd.gradcheck.iter_tensors": "use `torch.autograd.functional.jacobian`",
    "torch.autograd.gradcheck.make_jacobian": "use `torch.autograd.functional.jacobian`",
    "torch._six": "use the standard library or the `six` package",
    "torch.nn.functional._pointwise_loss": "compute the loss for each element, and take its mean or sum",
    "torch.nn.functional._sample_gumbel": "use `torch.distributions.Gumbel`",
    "torch.nn.functional._gumbel_softmax_sample": "use `F.gumbel_softmax`",
    "torch.distributions.utils._finfo": "use `torch.finfo(tensor.dtype)`",
    "torch.pstrf": _PSTRF,
    **{f"torch.{old}": f"use `torch.fft.{new}`, {_COMPLEX}" for old, new in _FFT.items() if old != "fft"},
    **{f"torch.utils.data.dataloader.{name}": _LOADER for name in _LOADER_PARTS.split()},
    **{f"torchvision.models.{name}.model_urls": _URLS for name in _MODEL_FILES.split()},
    **{f"torchvision.models.{name}.model_zoo": "import `torch.utils.model_zoo`" for name in _MODEL_FILES.split()},
    "torchvision.transforms.functional_tensor": "use `torchvision.transforms.functional`",
    "torchvision.transforms.functional_pil": "use `torchvision.transforms.functional`",
}
GONE_FROM_TENSOR = {
    "reinforce": _SAMPLING,
    "pstrf": _PSTRF,
    **{old: f"use `torch.fft.{new}`, {_COMPLEX}" for old, new in _FFT.items()},
}

_READ = "use `imageio.v2.imread`, or `np.array(PIL.Image.open(path))`"
_RESCALED = "; it first rescaled data that was not uint8 to the range 0 to 255"
_FINANCIAL = "fv ipmt irr mirr nper npv pmt ppmt pv rate"
GONE_FROM_SCIENCE = {
    "scipy.misc.imread": _READ,
    "scipy.ndimage.imread": _READ,
    "scipy.misc.imsave": f"use `imageio.v2.imwrite`{_RESCALED}",
    "scipy.misc.imresize": f"use `PIL.Image.Image.resize`, which takes (width, height){_RESCALED}",
    "scipy.misc.imrotate": f"use `PIL.Image.Image.rotate`{_RESCALED}",
    "scipy.misc.imfilter": f"use `PIL.Image.Image.filter`{_RESCALED}",
    "scipy.misc.toimage": f"use `PIL.Image.fromarray`{_RESCALED}",
    "scipy.misc.imshow": "use `matplotlib.pyplot.imshow`",
    "scipy.misc.fromimage": "use `np.array(image)`",
    "scipy.misc.bytescale": "scale the array to the range 0 to 255 and convert it to uint8",
    "numpy.cast": "use `np.asarray(value, dtype=dtype)`",
    "numpy.find_common_type": "use `np.result_type`",
    "numpy.issubsctype": "use `np.issubdtype`",
    "numpy.issctype": "use `issubclass(kind, np.generic)`",
    "numpy.obj2sctype": "use `np.dtype(value).type`",
    "numpy.sctype2char": "use `np.dtype(value).char`",
    "numpy.sctypes": "list the types, or test with `np.issubdtype`",
    "numpy.maximum_sctype": "name the type",
    "numpy.nbytes": "use `np.dtype(kind).itemsize`",
    "numpy.loads": "use `pickle.loads`",
    "numpy.recfromcsv": "use `np.genfromtxt` with a comma as the delimiter",
    "numpy.recfromtxt": "use `np.genfromtxt`",
    "numpy.set_string_function": "use `np.set_printoptions` with a formatter",
    "numpy.MachAr": "use `np.finfo`",
    **{f"numpy.{name}": "use the `numpy-financial` package" for name in _FINANCIAL.split()},
}

_OLD_FUNCTIONS = "Add Concat Exp Index Log Mul Sigmoid Sum Tanh Transpose View"
_SPLITTERS = "use `sklearn.model_selection`, whose splitters take the data in `split`"
# The measured names need a row only if there is something to add. The others are older than 2018, or private.
GONE_ELSEWHERE = {
    **{f"torch.autograd._functions.{name}": "call the operation itself" for name in _OLD_FUNCTIONS.split()},
    "torch.jit.get_trace_graph": "use `torch.jit.trace(model, inputs).graph`",
    "torch.onnx._export": "use `torch.onnx.export`",
    "torch.onnx.set_training": "pass `training=` to `torch.onnx.export`",
    "scipy.interpolate.interp2d": "use `RectBivariateSpline`, which takes the transpose of `z`, on a regular grid",
    "scipy.interpolate.spline": "use `scipy.interpolate.make_interp_spline`",
    "scipy.integrate.simps": "use `scipy.integrate.simpson`, which treats an even number of samples differently",
    "sklearn.cross_validation": _SPLITTERS,
    "sklearn.grid_search": _SPLITTERS,
    "sklearn.learning_curve": _SPLITTERS,
    "sklearn.externals.six": "install the `six` package, and import that",
    "sklearn.datasets.fetch_mldata": "use `sklearn.datasets.fetch_openml`",
    "sklearn.mixture.GMM": "use `sklearn.mixture.GaussianMixture`",
    "sklearn.utils.testing": "use `numpy.testing`",
    "sklearn.lda": "use `sklearn.discriminant_analysis`",
    "sklearn.metrics.plot_confusion_matrix": "use `ConfusionMatrixDisplay.from_estimator`",
    "matplotlib.pyplot.register_cmap": "use `matplotlib.colormaps.register`",
    "numpy.testing.dec": "use the marks of `pytest`",
    "numpy.testing.utils": "import from `numpy.testing`",
    "PIL.Image.VERSION": "use `PIL.__version__`",
    "torchvision.ops._new_empty_tensor": "use `tensor.new_empty(shape)`",
    "sklearn.preprocessing.Imputer": "use `sklearn.impute.SimpleImputer`",
    "sklearn.metrics.jaccard_similarity_score": "it was `accuracy_score`, except on multilabel data",
    "sklearn.utils.linear_assignment_": "use `scipy.optimize.linear_sum_assignment`, which returns rows and columns",
    "matplotlib.pyplot.hold": "drop the call, and clear the axes with `cla` where it was off",
    **{f"pandas.rolling_{name}": f"use `.rolling(window).{name}()`" for name in ("mean", "std", "sum", "median")},
    "pandas.ewma": "use `.ewm(...).mean()`",
    "imp": "use `importlib`",
    "distutils": "Python 3.12 has it only through `setuptools`; `packaging.version` compares versions",
    "pkg_resources": "use `importlib.metadata`, `importlib.resources` or `packaging`",
}
GONE_MEMBERS = {
    "ix": "use `.loc` for labels and `.iloc` for positions",
    "sort": "use `sort_values` or `sort_index`",
    "append": "use `pd.concat`",
    "set_value": "assign to `.at[row, column]`",
    "previous_functions": "use `next_functions`, which holds an `AccumulateGrad` where it held a leaf",
    "textsize": "use `textbbox`",
    "_initialize_weights": "the constructor does that now",
}
