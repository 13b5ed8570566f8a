"""GF280, GF321, GF323 and GF324."""

from collections.abc import Iterator
from functools import lru_cache

from gradfix.analysis.age import listed_prefix, spelled_names
from gradfix.analysis.names import layout
from gradfix.analysis.syntax import Module
from gradfix.analysis.torch_ops import words
from gradfix.codemods.libraries.changes import is_gone, successor
from gradfix.codemods.libraries.helpers import HELPERS
from gradfix.codemods.libraries.reporting import removed_names, renamed_names
from gradfix.codemods.libraries.tables.advice import GONE_ELSEWHERE, GONE_FROM_SCIENCE, GONE_FROM_TORCH
from gradfix.codemods.libraries.tables.renamed import MOVED_IN_SCIPY, RENAMED_BY_OTHER_RULES, RENAMED_ELSEWHERE
from gradfix.codemods.libraries.tables.rewritten import FUNCTIONS, LINEAR_ALGEBRA
from gradfix.codemods.rule import Diagnostic, Turn, rule

_OF_OTHER_RULES = {
    *RENAMED_BY_OTHER_RULES,
    *GONE_FROM_TORCH,
    *GONE_FROM_SCIENCE,
    *(f"{home}.{name}" for home in ("torch", "torch.functional") for name in LINEAR_ALGEBRA),
    *(f"torch._jit_internal.{name}" for name in words("weak_module weak_script weak_script_method")),
    *words("torch.autograd.gradcheck.zero_gradients torch.nn.modules.loss._assert_no_grad"),
    *words("numpy.asscalar numpy.asfarray numpy.msort numpy.in1d"),
    *words("configparser.SafeConfigParser fractions.gcd inspect.getargspec time.clock"),
}


@rule("GF280", "removed-name", turn=Turn.AFTER_FIXES)
def removed_name(module: Module) -> Iterator[Diagnostic]:
    """A module or name that a library had in 2018 is gone.

    gradfix ships a comparison of the releases of 2018 with today's, for PyTorch, torchvision, NumPy, SciPy, Pillow,
    scikit-learn, pandas, Matplotlib, h5py, PyYAML and the standard library (up to Python 3.14). This rule reports
    every name in it that no other rule covers.

    A name is fixed if the same object is still there under another path, or if it has an exact replacement. An import
    that nothing uses is removed. Code that has a fallback is left alone.

    Before:

    ```python
    from PIL import Image
    from sklearn.metrics.ranking import roc_curve

    small = picture.resize((32, 32), Image.ANTIALIAS)
    rates = roc_curve(labels, scores)
    ```

    After:

    ```python
    from PIL import Image
    from sklearn.metrics import roc_curve

    small = picture.resize((32, 32), Image.LANCZOS)
    rates = roc_curve(labels, scores)
    ```
    """
    found = set(filter(_is_lost, spelled_names(module)))
    if not found:
        return
    found -= {*_abstract_classes(module), *(name for name in found if _is_anothers(module, name))}
    renamed = {name: new for name in sorted(found) if (new := RENAMED_ELSEWHERE.get(name) or successor(name))}
    # In `scipy.random.rand`, renaming the module is enough.
    renamed = {name: new for name, new in renamed.items() if not listed_prefix(name.rpartition(".")[0], renamed)}
    yield from renamed_names(module, renamed)
    lost = {name: GONE_ELSEWHERE.get(name, "") for name in sorted(found) if not listed_prefix(name, renamed)}
    yield from removed_names(module, lost, renamed)


@lru_cache(maxsize=4096)
def _is_lost(name: str) -> bool:
    is_listed = any(name in table for table in (GONE_ELSEWHERE, RENAMED_ELSEWHERE, FUNCTIONS))
    return is_listed or (name in HELPERS and name != "torch.fft") or is_gone(name) or bool(successor(name))


def _is_anothers(module: Module, name: str) -> bool:
    """Whether another rule covers the name, setuptools provides it, or it may be the project's, as `parser` is."""
    root = name.partition(".")[0]
    is_own = is_gone(root) and root in layout(module.project).by_name
    is_lent = root == "distutils" and "setuptools" in spelled_names(module)
    return is_own or is_lent or listed_prefix(name, _OF_OTHER_RULES) is not None


def _abstract_classes(module: Module) -> dict[str, str]:
    names = sorted(name for name in spelled_names(module) if name.startswith("collections."))
    return {name: new for name in names if (new := successor(name))}


@rule("GF321", "collections-abc", triggers=("collections",), turn=Turn.AFTER_FIXES)
def collections_abc(module: Module) -> Iterator[Diagnostic]:
    """An abstract base class is taken from `collections`, which lost them in Python 3.10.

    They are in `collections.abc`. Code that already tries both places is left alone.

    Before:

    ```python
    from collections import Iterable, OrderedDict

    is_many = isinstance(sizes, Iterable)
    ```

    After:

    ```python
    from collections import OrderedDict
    from collections.abc import Iterable

    is_many = isinstance(sizes, Iterable)
    ```
    """
    yield from renamed_names(module, _abstract_classes(module))


@rule("GF323", "removed-scientific-function", triggers=("scipy", "numpy"), turn=Turn.AFTER_FIXES)
def removed_scientific_function(module: Module) -> Iterator[Diagnostic]:
    """A SciPy image function, or a NumPy function, that is gone and has no drop-in replacement.

    `scipy.misc.imresize`, `imsave` and `toimage` rescaled floating-point data to 0-255 on the way, so the obvious
    replacement changes the pixels. These three and `imread` become short functions in the file, which give the old
    pixels through Pillow. For the others, the message names the way forward. An import that nothing uses is removed.

    Example:

    ```python
    from scipy.misc import imrotate

    tilted = imrotate(image, 30)
    ```
    """
    yield from removed_names(module, GONE_FROM_SCIENCE)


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
    yield from renamed_names(module, MOVED_IN_SCIPY)
