"""The table that leads from an error to the rules that may repair it."""

import re
from typing import NamedTuple


class Known(NamedTuple):
    """An error, and the rules that repair it. Where the run dies, their unsafe fixes keep the old numbers too."""

    pattern: str
    codes: str
    advice: str = ""

    def fits(self, message: str) -> bool:
        return bool(re.search(self.pattern, message, re.MULTILINE))


_LAZY = r"(dict_\w+|odict_\w+|map|zip|filter|range)"
NO_DIMENSION = Known(
    r"(0-dim|0-d) (tensor|array)|tensor of dimension 0|tensor has no dimensions|zero-dimensional (tensor|arrays)"
    r"|array is 0-dimensional|unsized object|tuple index out of range|number of dimensions: got (0 and 1|1 and 0)"
    r"|out of bounds for dimension 0 with size 0",
    "GF201 GF254 GF267 GF410",
)
NOT_A_NUMBER = Known(
    r"KeyError: .*tensor\(|(Type|Value)Error: .*[Tt]ensor|only 0-dimensional arrays can be|with a sequence\.$"
    r"|is not JSON serializable|keys must be str|unsupported format string passed to numpy",
    "GF260 GF284 GF411",
)
SAME_COUNT = Known(
    r"shape of the mask|expanded size of the tensor|shape mismatch: value|size of tensor a|the broadcast shape"
    r"|Using a target size|Target size \(|Mismatch in shape|number of sizes provided",
    "GF133 GF253 GF268 GF269 GF291 GF412",
)
INTEGER_IN_PLACE = Known(r"result type (Float|Double) can't be cast to the desired output type", "GF266 GF413")
NUMPY_OF_GRAPH = Known(
    r"Can't call numpy\(\) on Tensor that requires grad|(sum|mean)\(\) received an invalid combination.*axis=",
    "GF414",
    "If the gradient is needed, keep to PyTorch's operations here; only if it is not, use `detach()`.",
)
STRIDED_VIEW = Known(r"view size is not compatible", "GF117 GF206 GF415")
NOT_A_LIST = Known(
    rf"Population must be a sequence|'{_LAZY}' object|type '{_LAZY}' has no len|unsupported operand.*'{_LAZY}'"
    rf"|not \"?{_LAZY}\b|but got {_LAZY}|dtype of {_LAZY}",
    "GF304 GF305 GF317 GF416",
)
BYTES_AND_TEXT = Known(
    r"'str' object has no attribute 'decode'|'bytes' object has no attribute 'encode'|not \"?'?bytes|bytes found"
    r"|bytes-like object|must be encoded before|first arg must be bytes|concat str to bytes|'ascii' codec can't decode"
    r"|iterator should return strings",
    "GF312 GF330 GF331 GF417",
)
FLOAT_AS_SIZE = Known(
    r"float\d*' object cannot be interpreted|of (Sym)?[iI]nts.*float|must be (an )?int\w*, not (numpy\.)?float"
    r"|indices must be integers|invalid combination of arguments - got.*float|only integers, slices"
    r"|non-int of type '.*float|type must be tuple of ints,but got|[Ee]xpected.* int.* (got|found).*float"
    r"|(zeros|ones|empty|randn?|view|reshape|expand|repeat|resize_)\(\) takes 1 positional|sequence of integers",
    "GF310 GF418",
)
OLD_KEYS = Known(
    r"in loading state_dict|KeyError: .*num_batches_tracked",
    "GF419",
    "Rename or drop the keys only where you know what they stand for: `strict=False` would leave weights at random.",
)
INSTANCE_NORM = Known(
    r"Unexpected running stats buffer",
    "",
    "Before 0.4, `eval()` used these statistics: give the layer `track_running_stats=True` to keep that, or drop the "
    "keys to normalize each input by itself.",
)
REFUSED_PICKLE = Known(
    r"Weights only load failed|weights_only=True|allow_pickle=False",
    "GF420",
    "If you trust the file, pass --trust-checkpoints; loading it can then run any code that it holds.",
)
BYTE_MASK = Known(r"boolean masks|expected BoolTensor|to be a boolean tensor|mask dtype to be Bool", "GF204 GF421")
RAGGED = Known(r"inhomogeneous shape", "GF422")
NOT_A_PARAMETER = Known(r"cannot assign 'torch.*' as parameter", "GF423")
DROPPED = Known(
    r"has no attribute|cannot import name|unexpected keyword argument|is not defined|was removed|No module named",
    "GF230 GF234 GF235 GF244 GF246 GF247 GF280 GF281 GF289 GF302 GF303 GF309 GF320 GF321 GF322 GF323 GF324 GF425",
)
EDITED_RESULT = Known(
    r"modified by an inplace operation",
    "GF130 GF131 GF427",
    "Something edits a tensor that `backward` still needs; `torch.autograd.set_detect_anomaly(True)` shows which.",
)
EDITED_LEAF = Known(r"leaf Variable that requires grad", "GF132 GF427")
ONE_CHANNEL = Known(r"output with shape \[1, \d+, \d+\] doesn't match the broadcast shape \[3,", "GF428")
STRICTER_CHECK = Known(
    r"name can.?'t contain|attribute '.*' already exists|too many values to unpack|betas must be"
    r"|should not be set after|has no attribute '(train|test)_(data|labels)'",
    "GF282 GF285 GF286 GF287 GF289 GF290 GF426",
)
_ERRORS = (
    INSTANCE_NORM,
    OLD_KEYS,
    REFUSED_PICKLE,
    NUMPY_OF_GRAPH,
    NO_DIMENSION,
    SAME_COUNT,
    INTEGER_IN_PLACE,
    STRIDED_VIEW,
    NOT_A_LIST,
    BYTES_AND_TEXT,
    FLOAT_AS_SIZE,
    BYTE_MASK,
    RAGGED,
    NOT_A_PARAMETER,
    NOT_A_NUMBER,
    Known(r"Subtraction, the `-` operator|Negation, the `-` operator", "GF202"),
    Known(r"tensors used as indices|[Ee]xpected dtype int64|of the following scalar types: Long", "GF207"),
    Known(r"[Ll]ong.*[Ff]loat|[Ff]loat.*[Ll]ong|floating point", "GF255 GF265"),
    Known(r"cannot resize variables that require grad", "GF126"),
    Known(r"does not require grad and does not have a grad_fn", "GF118 GF119"),
    Known(r"refers? to a single memory location", "GF292"),
    Known(r"has no attribute 'next'", "GF306"),
    Known(r"has no attribute '(iter|view|has_)\w+'", "GF304"),
    Known(r"has no attribute 'message'", "GF314"),
    Known(r"generator raised StopIteration", "GF316"),
    EDITED_LEAF,
    ONE_CHANNEL,
    STRICTER_CHECK,
    DROPPED,
    Known(
        r"not compiled with CUDA|no NVIDIA driver|No CUDA GPUs|on a CUDA device but|no attribute '_cuda_",
        "",
        "There is no GPU here; pass --cpu.",
    ),
    EDITED_RESULT,
    Known(
        r"returned an invalid gradient",
        "",
        "An old PyTorch did not check this; make `backward` return each gradient in the shape of its input.",
    ),
)


def known_as(message: str) -> list[Known]:
    """The rows that fit an error, the most telling first."""
    return [known for known in _ERRORS if known.fits(message)]
