"""Removes the differences between two PyTorch releases that no migration could repair.

What it had to change in an old release goes into the report, since the user's own training will show it.
"""

import importlib

from . import MYPY
from .patching import after_import, replace
from .pytorch import RELEASE, torch

if MYPY:
    from .hints import Any, Wrapper
    from .session import Session

# torchvision took these from Python's `random`, and now takes them from PyTorch, in another order.
AUGMENTATIONS = """ColorJitter RandomAffine RandomApply RandomGrayscale RandomHorizontalFlip RandomPerspective
RandomRotation RandomVerticalFlip"""
DISTURBANCE = 1e-5


def align(session):
    # type: (Session) -> None
    from .draws import share_python_draws, share_torch_draws

    load_in_one_process()
    aligned = session.seen.setdefault("aligned", {})
    share_torch_draws()
    share_python_draws()
    replace(torch.nn.RNNBase, "__init__", lambda *args, **kwargs: without_dropout(aligned, *args, **kwargs))
    after_import("torchvision", lambda torchvision: stop_augmenting(aligned, torchvision.transforms))
    if session.options["disturb"]:
        replace(torch.nn.Module, "__call__", disturbed)
    if RELEASE < (1, 2):
        replace(torch.nn.modules.batchnorm._BatchNorm, "reset_parameters", lambda _, layer: unit_scale(aligned, layer))
    if RELEASE < (1, 3):
        replace(torch.optim.Adam, "step", lambda *args, **kwargs: with_todays_eps(aligned, *args, **kwargs))


def load_in_one_process():
    # type: () -> None
    """It draws in one order, and all of its work is seen."""
    replace(importlib.import_module("torch.utils.data").DataLoader, "__init__", without_workers)


def without_workers(original, loader, *args, **kwargs):
    # type: (Wrapper, Any, *Any, **Any) -> None
    original(loader, *args, **kwargs)
    vars(loader).update(num_workers=0, timeout=0, persistent_workers=False)


def disturbed(original, layer, *args, **kwargs):
    # type: (Wrapper, Any, *Any, **Any) -> Any
    """A layer's result, as another release's rounding might have left it."""
    from .draws import drawn

    result = original(layer, *args, **kwargs)
    if not layer._parameters or getattr(result, "dtype", None) != torch.float32:
        return result
    return result * (1 + DISTURBANCE * drawn("rounding", result.shape, "standard_normal")).to(result)


def without_dropout(aligned, original, layer, *args, **kwargs):
    # type: (dict[str, bool], Wrapper, Any, *Any, **Any) -> None
    """A recurrent layer draws its masks in C++."""
    original(layer, *args, **kwargs)
    if layer.dropout and layer.num_layers > 1:
        layer.dropout, aligned["recurrent-dropout"] = 0.0, True


def stop_augmenting(aligned, transforms):
    # type: (dict[str, bool], Any) -> None
    def giving(result):
        # type: (Any) -> Any
        aligned["augmentation"] = True
        return result

    def whole(image, *args):
        # type: (Any, *Any) -> Any
        height, width = image.shape[-2:] if isinstance(image, torch.Tensor) else image.size[::-1]
        return giving((0, 0, height, width))

    for name in AUGMENTATIONS.split():
        if hasattr(transforms, name):
            getattr(transforms, name).__call__ = lambda transform, image: giving(image)
    transforms.RandomCrop.get_params = staticmethod(lambda image, output_size: giving((0, 0) + tuple(output_size)))
    transforms.RandomResizedCrop.get_params = staticmethod(whole)


def unit_scale(aligned, layer):
    # type: (dict[str, bool], Any) -> None
    layer.reset_running_stats()
    if layer.affine:
        aligned["batch-norm"] = True
        torch.nn.init.constant_(layer.weight, 1)
        torch.nn.init.constant_(layer.bias, 0)


def with_todays_eps(aligned, step, optimizer, *args, **kwargs):
    # type: (dict[str, bool], Wrapper, Any, *Any, **Any) -> Any
    """Old Adam added `eps` before the bias correction, which is the same as a larger `eps` after it."""
    aligned["adam"] = True
    given = [group["eps"] for group in optimizer.param_groups]
    for group in optimizer.param_groups:
        count = 1 + max([0] + [optimizer.state.get(parameter, {}).get("step", 0) for parameter in group["params"]])
        group["eps"] *= (1 - group["betas"][1] ** count) ** 0.5
    try:
        return step(optimizer, *args, **kwargs)
    finally:
        for group, eps in zip(optimizer.param_groups, given):
            group["eps"] = eps
