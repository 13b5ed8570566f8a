"""The results of builtins, `math` and NumPy."""

from gradfix.analysis.torch_ops import words
from gradfix.analysis.values.arguments import Arguments
from gradfix.analysis.values.containers import elements
from gradfix.analysis.values.factories import from_data
from gradfix.analysis.values.model import (
    ANYTHING,
    ARRAY,
    BOOLEAN,
    INTEGER,
    NUMBER,
    REAL,
    SET,
    STRING,
    TEXT_FILE,
    UNKNOWN,
    Dtype,
    Kind,
    Value,
    Values,
    just,
    sequence,
    union,
)
from gradfix.analysis.values.operators import array_element, broadcast, pairwise, powered
from gradfix.analysis.values.tensors import reduced_rank

_RESULTS = {
    **{f"builtins.{name}": INTEGER for name in words("len int ord hash id")},
    **{f"builtins.{name}": BOOLEAN for name in words("bool isinstance issubclass hasattr callable any all")},
    **{f"builtins.{name}": STRING for name in words("str repr format chr")},
    **{f"math.{name}": INTEGER for name in words("floor ceil trunc factorial gcd")},
    **{f"math.{name}": REAL for name in words("sqrt exp log log2 log10 log1p pow sin cos tan tanh fabs")},
    **dict.fromkeys(words("builtins.float random.random random.uniform random.gauss time.time"), REAL),
    **dict.fromkeys(words("random.randint random.randrange"), INTEGER),
    **dict.fromkeys(
        words("builtins.dict collections.OrderedDict collections.defaultdict collections.Counter"), Value(Kind.MAPPING)
    ),
    **dict.fromkeys(words("os.path.join os.path.basename os.path.dirname"), STRING),
    **dict.fromkeys(words("builtins.set builtins.frozenset"), SET),
    **{f"builtins.set.{name}": SET for name in words("union difference intersection symmetric_difference copy")},
    **dict.fromkeys(words("io.TextIOBase.read io.TextIOBase.readline"), STRING),
    "io.TextIOBase.readlines": sequence(STRING),
    "builtins.range": sequence(INTEGER),
    "builtins.xrange": sequence(INTEGER),
}
CONSTANTS = dict.fromkeys(words("math.pi math.e math.inf numpy.pi numpy.e numpy.inf numpy.nan"), REAL)
_ARRAY_MAKERS = words("""
    concatenate stack vstack hstack tile repeat reshape transpose linspace eye identity zeros_like ones_like empty_like
    full expand_dims argsort cumsum pad diag outer loadtxt fromfile frombuffer ascontiguousarray permutation
    triu tril
""")
_ELEMENTWISE = words("sqrt exp log log2 log10 tanh sin cos floor ceil")
_ARRAY_REDUCTIONS = words("sum prod mean std var max min argmax argmin")
_STRING_METHODS = words("format join strip lstrip rstrip lower upper replace")


def plain_function(full_name: str, arguments: Arguments) -> Values:
    if full_name in _RESULTS:
        return just(_RESULTS[full_name])
    namespace, _, name = full_name.rpartition(".")
    if full_name in ("copy.copy", "copy.deepcopy", "builtins.abs"):
        return arguments.values(0)
    if full_name in ("builtins.open", "io.open"):
        mode = arguments.constant(1, "mode", "r")
        return just(TEXT_FILE) if isinstance(mode, str) and "b" not in mode else ANYTHING
    if namespace == "builtins":
        return _builtin(name, arguments)
    return _numpy_function(name, arguments) if namespace in ("numpy", "numpy.random") else ANYTHING


def _builtin(name: str, arguments: Arguments) -> Values:
    given = arguments.positional
    if name in ("list", "tuple", "sorted", "reversed"):
        return just(sequence())
    if name in ("min", "max") and len(given) > 1:
        return union(map(arguments.of, given))
    if name in ("min", "max", "sum") and len(given) == 1:
        items = elements(arguments.solver, arguments.values(0))
        return pairwise(broadcast, just(INTEGER), items) if name == "sum" else items
    if name == "round" and arguments.values(0).certainly(Kind.NUMBER):
        return just(INTEGER if len(given) == 1 else NUMBER)
    if name == "pow":
        return powered(pairwise(broadcast, arguments.values(0), arguments.values(1)), arguments.node(1))
    return ANYTHING


def _numpy_function(name: str, arguments: Arguments) -> Values:
    given = arguments.positional
    if name in ("zeros", "ones", "empty") and given:
        return just(Value(Kind.ARRAY, arguments.dtype(Dtype.DOUBLE, 1), *arguments.shape(given[:1])))
    if name in ("rand", "randn"):
        return just(Value(Kind.ARRAY, Dtype.DOUBLE, *arguments.shape(given)) if given else REAL)
    if name in ("array", "asarray"):
        data = from_data(arguments, arguments.node(0, "object"))
        usual = None if data.dtype is Dtype.FLOAT else data.dtype
        return just(data.with_dtype(arguments.dtype(usual, 1))._replace(kind=Kind.ARRAY))
    if name == "arange":
        is_whole = arguments.bounds().dtype is Dtype.INTEGER
        return just(Value(Kind.ARRAY, arguments.dtype(Dtype.INTEGER if is_whole else None), 1))
    if name == "randint":
        is_array = arguments.node(2, "size")
        return just(ARRAY.with_dtype(arguments.dtype(Dtype.INTEGER, 3)) if is_array else INTEGER)
    if name in ("uniform", "normal") and arguments.node(2, "size"):
        return just(ARRAY.with_dtype(Dtype.DOUBLE))
    if name in _ELEMENTWISE:
        results = {Kind.NUMBER: REAL, Kind.ARRAY: ARRAY, Kind.SEQUENCE: ARRAY}
        return arguments.values(0).map(lambda value: results.get(value.kind, UNKNOWN))
    if name in _ARRAY_REDUCTIONS:
        operand = from_data(arguments, arguments.node(0))._replace(kind=Kind.ARRAY)
        return just(array_method(operand, name, arguments.after_first()))
    return just(ARRAY) if name in _ARRAY_MAKERS else ANYTHING


def array_attribute(array: Value, name: str) -> Value:
    if name == "shape":
        return sequence(INTEGER)
    return array if name == "T" else INTEGER if name in ("size", "ndim") else UNKNOWN


def array_method(array: Value, name: str, arguments: Arguments) -> Value:
    if name in ("copy", "transpose", "round"):
        return array
    if name == "clip":
        return array if arguments.bounds().dtype is Dtype.INTEGER else array.with_dtype(None)
    if name == "astype":
        return array.with_dtype(arguments.dtype(None, 0))
    if name in ("reshape", "flatten", "ravel", "squeeze"):
        ranks = {"reshape": arguments.shape(arguments.positional)[0], "squeeze": None}
        return array.with_rank(ranks.get(name, 1))
    if name == "item":
        return array_element(array)
    return _array_reduction(array, name, arguments) if name in _ARRAY_REDUCTIONS else UNKNOWN


def _array_reduction(array: Value, name: str, arguments: Arguments) -> Value:
    dtype = array.dtype
    if name.startswith("arg") or (name in ("sum", "prod") and dtype in (Dtype.BOOL, Dtype.BYTE)):
        dtype = Dtype.INTEGER
    elif name in ("mean", "std", "var") and not (dtype and dtype.is_floating):
        dtype = Dtype.DOUBLE if dtype or not arguments.node(0, "axis") else None
    rank = reduced_rank(array, arguments.node(0, "axis"), arguments.constant(None, "keepdims", False), arguments)
    result = Value(Kind.ARRAY, arguments.dtype(dtype), rank)
    return array_element(result) if rank == 0 else result if rank else UNKNOWN


def string_method(name: str) -> Value:
    if name in ("split", "rsplit", "splitlines"):
        return sequence(STRING)
    # Only Python 2 decodes text, and it gives text.
    return STRING if name in _STRING_METHODS or name == "decode" else UNKNOWN
