"""What became of keywords: a new name, nothing (it is dropped), or by old value the text that replaces the argument."""

Keywords = dict[str, str | dict[object, str]]


def _for(owner: str, names: str, keywords: Keywords) -> dict[str, Keywords]:
    return {f"{owner}.{name}": keywords for name in names.split()}


def _plotting(names: str, keywords: Keywords) -> dict[str, Keywords]:
    return _for("matplotlib.pyplot", names, keywords) | _for("matplotlib.axes.Axes", names, keywords)


_RANGE: Keywords = {"range": "value_range"}
_RESAMPLE: Keywords = {"resample": "interpolation"}
_SCHEDULERS = """LambdaLR MultiplicativeLR StepLR MultiStepLR ExponentialLR CosineAnnealingLR ReduceLROnPlateau CyclicLR
OneCycleLR _LRScheduler CosineAnnealingWarmRestarts"""
_SCALES: Keywords = {
    **dict.fromkeys(("basex", "basey"), "base"),
    **dict.fromkeys(("nonposx", "nonposy"), "nonpositive"),
    **dict.fromkeys(("linthreshx", "linthreshy"), "linthresh"),
}
_SAVING: Keywords = {
    "frameon": {False: 'facecolor="none"', True: "", None: ""},
    "papertype": {None: ""},
    "quality": {number: f"pil_kwargs=dict(quality={number})" for number in range(1, 101)},
    # `savefig` ignored what it did not know.
    **dict.fromkeys(("figsize", "bbox", "box_inches", "bbox_inch", "tight_layout", "cmap"), ""),
}
_READING: Keywords = {
    "delim_whitespace": {True: 'sep=r"\\s+"', False: ""},
    "error_bad_lines": {False: 'on_bad_lines="warn"', True: ""},
}
KEYWORDS: dict[str, Keywords] = {
    "torch.normal": {"means": "mean"},
    "torch.split": {"split_size": "split_size_or_sections"},
    **_for("torch", "div mul", {"value": "other"}),
    "torch.cat": {"seq": "tensors"},
    "torch.stack": {"sequence": "tensors", "seq": "tensors"},
    "torch.utils.data.Sampler": {"data_source": ""},
    **_for("torch.optim.lr_scheduler", _SCHEDULERS, {"verbose": ""}),
    "torchvision.utils.make_grid": _RANGE,
    "torchvision.utils.save_image": _RANGE,
    "torchvision.transforms.RandomRotation": _RESAMPLE,
    "torchvision.transforms.RandomAffine": _RESAMPLE | {"fillcolor": "fill"},
    "torchvision.transforms.functional.rotate": _RESAMPLE,
    "torchvision.transforms.functional.affine": _RESAMPLE | {"fillcolor": "fill"},
    **_for("torchvision.datasets", "LSUN LSUNClass", {"db_path": "root"}),
    **_for("numpy", "histogram histogram2d histogramdd", {"normed": "density"}),
    **_for("numpy", "percentile quantile nanpercentile nanquantile", {"interpolation": "method"}),
    "numpy.unravel_index": {"dims": "shape"},
    "numpy.reshape": {"newshape": "shape"},
    **_for("scipy.linalg", "eigh eigvalsh", {"eigvals": "subset_by_index", "turbo": ""}),
    "scipy.linalg.solve": {"sym_pos": {True: 'assume_a="pos"', False: ""}},
    "sklearn.metrics.auc": {"reorder": {False: ""}},
    "sklearn.manifold.TSNE": {"n_iter": "max_iter"},
    "sklearn.preprocessing.OneHotEncoder": {"sparse": "sparse_output"},
    "sklearn.cluster.KMeans": {"n_jobs": "", "precompute_distances": ""},
    "sklearn.cluster.AgglomerativeClustering": {"affinity": "metric"},
    **_for("sklearn.ensemble", "AdaBoostClassifier BaggingClassifier", {"base_estimator": "estimator"}),
    "sklearn.linear_model.LogisticRegression": {"multi_class": {"multinomial": "", "auto": ""}},
    "sklearn.linear_model.LinearRegression": {"normalize": {False: ""}},
    **_for("pandas", "read_csv read_table", _READING),
    "pandas.read_excel": {"sheetname": "sheet_name"},
    "pandas.DataFrame.to_csv": {"line_terminator": "lineterminator"},
    **_plotting("hist hist2d", {"normed": "density"}),
    **_plotting("text", {"withdash": {False: ""}}),
    **_plotting("plot", {"LineWidth": "linewidth", "MarkerSize": "markersize", "Color": "color"}),
    **_plotting("grid", {"b": "visible"}),
    **_plotting("boxplot", {"labels": "tick_labels"}),
    **_for("matplotlib.pyplot", "xscale yscale semilogx semilogy", _SCALES),
    **_for("matplotlib.axes.Axes", "set_xscale set_yscale semilogx semilogy", _SCALES),
    "matplotlib.pyplot.savefig": _SAVING,
    "matplotlib.figure.Figure.savefig": _SAVING,
    "matplotlib.use": {"warn": ""},
    **_plotting("stem", {"use_line_collection": ""}),
    **_for("json", "load loads", {"encoding": ""}),
    **_for("attr", "ib attrib attr", {"convert": "converter"}),
}
# These renames are exact only for values that start so, and are unsafe otherwise. Pillow took a number or a name
# for a colour; `db_path` is older than the measured releases.
EXACT_ONLY_FOR: dict[str, tuple[str, ...]] = {"fillcolor": ("(", "None", "0"), "db_path": ()}
# What a parameter that is now required used to be, as a full name.
OLD_DEFAULTS = {("yaml.load", "Loader"): "yaml.FullLoader", ("yaml.load_all", "Loader"): "yaml.FullLoader"}
