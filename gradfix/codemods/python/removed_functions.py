"""GF323 and GF324."""

import ast
from collections.abc import Iterator

from gradfix.analysis.age import is_unused_import, library_mentions
from gradfix.analysis.syntax import Module
from gradfix.codemods.rule import Diagnostic, Turn, rule
from gradfix.model import Fix
from gradfix.rewrite.renames import renamings
from gradfix.rewrite.stale_imports import stale_imports

_READ = "use `imageio.v2.imread`, or `np.array(PIL.Image.open(path))`"
_RESCALED = "; it first rescaled data that was not uint8 to the range 0 to 255"
_FINANCIAL = "fv ipmt irr mirr nper npv pmt ppmt pv rate"
REMOVED = {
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
MOVED_IN_SCIPY = {
    f"scipy.misc.{name}": f"scipy.special.{name}" for name in ("comb", "factorial", "factorial2", "logsumexp")
}


@rule("GF323", "removed-scientific-function", triggers=("scipy", "numpy"), turn=Turn.AFTER_FIXES)
def removed_scientific_function(module: Module) -> Iterator[Diagnostic]:
    """A SciPy image function, or a NumPy function, that is gone and has no exact replacement.

    `scipy.misc.imresize`, `imsave` and `toimage` rescaled floating-point data to 0-255 on the way, so the obvious
    replacement changes the pixels. The message names the way forward. An import that nothing uses is removed.

    Example:

    ```python
    from scipy.misc import imresize

    small = imresize(image, (32, 32))
    ```
    """
    for node, name in library_mentions(module, REMOVED):
        if not (isinstance(node, ast.alias) and is_unused_import(module, node)):
            yield Diagnostic(node, f"`{name}` was removed; {REMOVED[name]}.")
    for alias, name, edits in stale_imports(module, REMOVED):
        yield Diagnostic(alias, f"`{name}` was removed; drop its import.", Fix.safe(edits))


@rule("GF324", "moved-scipy-function", triggers=("misc",), turn=Turn.AFTER_FIXES)
def moved_scipy_function(module: Module) -> Iterator[Diagnostic]:
    """A function that moved from `scipy.misc` to `scipy.special`.

    These are `logsumexp`, `comb`, `factorial` and `factorial2`.

    Before:

    ```python
    from scipy.misc import logsumexp
    ```

    After:

    ```python
    from scipy.special import logsumexp
    ```
    """
    for node, old, new, edits in renamings(module, MOVED_IN_SCIPY):
        yield Diagnostic(node, f"`{old}` was removed; use `{new}`.", Fix.safe(edits))
