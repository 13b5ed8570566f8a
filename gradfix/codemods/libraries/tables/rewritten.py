"""Functions and members whose replacement is another name or a form, as `forms.py` describes them."""

from typing import NamedTuple

from gradfix.analysis.torch_ops import words

# GF230 and GF231 rewrite these.
LINEAR_ALGEBRA = words("""
    gesv solve potrf potrs potri trtrs btrifact btrifact_with_info btrisolve btriunpack eig symeig gels lstsq
    matrix_rank qr cholesky ger chain_matmul
""")

FUNCTIONS = {
    "sklearn.utils.linear_assignment_.linear_assignment": (
        "lambda X: numpy.transpose(scipy.optimize.linear_sum_assignment(X))"
    ),
    "scipy.stats.itemfreq": "lambda a: numpy.transpose(numpy.unique(a, return_counts=True))",
    "scipy.stats.chisqprob": "lambda chisq, df: scipy.stats.chi2(df).sf(chisq)",
    "matplotlib.mlab.normpdf": "lambda x, mu, sigma: scipy.stats.norm(mu, sigma).pdf(x)",
    "PIL.Image.isImageType": "lambda t: isinstance(t, PIL.Image.Image)",
    "torchvision.datasets.utils.makedir_exist_ok": "lambda dirpath: os.makedirs(dirpath, exist_ok=True)",
    "cgi.escape": "lambda s: html.escape(s, quote=False)",
}

# The function is still there, but no longer takes these arguments.
OLD_CALLS = {
    "torch.utils.data.TensorDataset": (
        "lambda *, data_tensor, target_tensor: torch.utils.data.TensorDataset(data_tensor, target_tensor)"
    ),
    "matplotlib.figure.Figure.gca": "lambda self, *, projection: self.add_subplot(projection=projection)",
    "matplotlib.pyplot.gca": "lambda *, projection: matplotlib.pyplot.subplot(projection=projection)",
}


class Member(NamedTuple):
    """`new` is a name or a form, or empty if there is neither.

    A member that no other class is likely to have needs no known receiver in a project whose code holds `sign`.
    """

    classes: tuple[str, ...]
    new: str
    is_method: bool = True
    sign: str = ""


def _renamed(classes: tuple[str, ...], **names: str) -> dict[str, Member]:
    return {old: Member(classes, new) for old, new in names.items()}


_TENSOR, _ARRAY, _TABLES = ("torch.Tensor",), ("numpy.ndarray",), ("pandas.DataFrame", "pandas.Series")
_CANVAS = tuple(f"matplotlib.backends.backend_agg.{name}" for name in ("FigureCanvasAgg", "FigureCanvas"))
_XML = tuple(f"xml.etree.ElementTree.{name}" for name in ("Element", "ElementTree"))
_PAIRS = ("torch.utils.data.TensorDataset",)
_SPARSE = tuple(f"scipy.sparse.{name}_matrix" for name in ("csr", "csc", "coo", "lil", "dok", "dia"))
_PARSERS = tuple(f"configparser.{name}" for name in ("ConfigParser", "RawConfigParser"))
_VECTORIZERS = tuple(f"sklearn.feature_extraction.text.{name}Vectorizer" for name in ("Count", "Tfidf"))
MEMBERS = {
    "creator": Member(_TENSOR, "grad_fn", is_method=False, sign="previous_functions"),
    "previous_functions": Member((), "", is_method=False, sign="creator"),
    "masked_copy_": Member(_TENSOR, "masked_scatter_", sign="torch"),
    "masked_copy": Member(_TENSOR, "masked_scatter", sign="torch"),
    "data_tensor": Member(_PAIRS, "lambda self: self.tensors[0]", is_method=False, sign="TensorDataset"),
    "target_tensor": Member(_PAIRS, "lambda self: self.tensors[1]", is_method=False, sign="TensorDataset"),
    "ptp": Member(_ARRAY, "lambda self, *rest: numpy.ptp(self, *rest)"),
    "tostring": Member(("PIL.Image.Image", "array.array"), "tobytes"),
    "fromstring": Member(("PIL.Image.Image", "array.array"), "frombytes"),
    "A": Member(_SPARSE, "lambda self: self.toarray()", is_method=False),
    "getsize": Member(("PIL.ImageFont.FreeTypeFont",), "lambda self, text: self.getbbox(text)[2:]"),
    "textsize": Member(
        ("PIL.ImageDraw.ImageDraw",), "lambda self, text, font=None: self.textbbox((0, 0), text, font)[2:]"
    ),
    "value": Member(("h5py.Dataset",), "lambda self: self[()]", is_method=False),
    "as_matrix": Member(_TABLES, "lambda self: self.to_numpy(copy=True)"),
    "get_values": Member(_TABLES, "lambda self: self.to_numpy(copy=True)"),
    "get_value": Member(_TABLES[:1], "lambda self, index, col: self.at[index, col]"),
    "ix": Member(_TABLES, "", is_method=False, sign="pandas"),
    "iteritems": Member(_TABLES, "items"),
    "sort": Member(_TABLES[:1], ""),
    "legendHandles": Member(("matplotlib.legend.Legend",), "legend_handles", is_method=False, sign="matplotlib"),
    "applymap": Member(_TABLES, "map", sign="pandas"),
    "tostring_rgb": Member(
        _CANVAS, "lambda self: numpy.asarray(self.buffer_rgba())[..., :3].tobytes()", sign="matplotlib"
    ),
    "set_window_title": Member(_CANVAS, "lambda self, title: self.manager.set_window_title(title)"),
    "set_axis_bgcolor": Member(("matplotlib.axes.Axes",), "set_facecolor", sign="matplotlib"),
    "get_feature_names": Member(_VECTORIZERS, "lambda self: self.get_feature_names_out().tolist()"),
    "getchildren": Member(_XML[:1], "lambda self: list(self)", sign="xml"),
    "getiterator": Member(_XML, "lambda self, *rest: list(self.iter(*rest))", sign="xml"),
    "unescape": Member(("html.parser.HTMLParser",), "lambda self, s: html.unescape(s)"),
    "isAlive": Member(("threading.Thread",), "is_alive", sign="threading"),
    **_renamed(_PARSERS, readfp="read_file"),
    **_renamed(
        ("unittest.TestCase",),
        assertEquals="assertEqual",
        assertNotEquals="assertNotEqual",
        assertAlmostEquals="assertAlmostEqual",
        assertItemsEqual="assertCountEqual",
        assertRaisesRegexp="assertRaisesRegex",
        assertRegexpMatches="assertRegex",
        assert_="assertTrue",
    ),
}
