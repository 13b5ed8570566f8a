"""GF247."""

from collections.abc import Iterator

from gradfix.analysis.age import library_calls
from gradfix.analysis.syntax import Module, keyword
from gradfix.codemods.rule import Diagnostic, rule
from gradfix.model import Fix
from gradfix.rewrite.code import rename

_RANGE = {"range": "value_range"}
_RESAMPLE = {"resample": "interpolation"}
RENAMED_KEYWORDS = {
    "torch.normal": {"means": "mean"},
    "torch.split": {"split_size": "split_size_or_sections"},
    "torchvision.utils.make_grid": _RANGE,
    "torchvision.utils.save_image": _RANGE,
    "torchvision.transforms.RandomRotation": _RESAMPLE,
    "torchvision.transforms.RandomAffine": _RESAMPLE | {"fillcolor": "fill"},
    "torchvision.transforms.functional.rotate": _RESAMPLE,
    "torchvision.transforms.functional.affine": _RESAMPLE | {"fillcolor": "fill"},
}


@rule("GF247", "renamed-keyword", triggers=("make_grid", "save_image", "resample", "fillcolor", "means", "split_size"))
def renamed_keyword(module: Module) -> Iterator[Diagnostic]:
    """A PyTorch or torchvision function is given a keyword that it no longer accepts.

    `range` is `value_range` in `make_grid` and `save_image`. `resample` is `interpolation`, and `fillcolor` is `fill`,
    in the rotation and affine transforms. `torch.normal` takes `mean`, and `torch.split` takes
    `split_size_or_sections`.

    Before:

    ```python
    from torchvision.utils import save_image

    save_image(samples, "samples.png", normalize=True, range=(-1, 1))
    ```

    After:

    ```python
    from torchvision.utils import save_image

    save_image(samples, "samples.png", normalize=True, value_range=(-1, 1))
    ```
    """
    for call, name in library_calls(module, RENAMED_KEYWORDS):
        for old, new in RENAMED_KEYWORDS[name].items():
            if (given := keyword(call, old)) and not keyword(call, new):
                message = f"`{name.rpartition('.')[2]}` no longer takes `{old}`; use `{new}`."
                yield Diagnostic(given, message, Fix.safe(rename(module, given, new)))
