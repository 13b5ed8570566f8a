"""Lets a rehearsal go without the pretrained weights that PyTorch would have to download."""

import importlib
import os

from .. import MYPY
from ..patching import replace
from ..pytorch import torch

if MYPY:
    from ..hints import Any, Wrapper
    from ..session import Session


class NoWeights(dict):  # type: ignore[type-arg]
    """A model that loads this keeps its initial weights."""


def skip_downloads(session):
    # type: (Session) -> None
    skipped = session.seen.setdefault("skipped_downloads", [])

    def load_url(original, url, model_dir=None, *args, **kwargs):
        # type: (Wrapper, str, Any, *Any, **Any) -> Any
        folder = model_dir or os.path.join(torch.hub.get_dir(), "checkpoints")
        if os.path.exists(os.path.join(folder, kwargs.get("file_name") or os.path.basename(url.partition("?")[0]))):
            return original(url, model_dir, *args, **kwargs)
        skipped.append(url)
        return NoWeights()

    def load_state(original, module, state_dict, *args, **kwargs):
        # type: (Wrapper, Any, Any, *Any, **Any) -> Any
        if isinstance(state_dict, NoWeights) or (skipped and not state_dict):
            return original(module, {}, strict=False)
        return original(module, state_dict, *args, **kwargs)

    replace(torch.hub, "load_state_dict_from_url", load_url)
    replace(importlib.import_module("torch.utils.model_zoo"), "load_url", load_url)
    replace(torch.nn.Module, "load_state_dict", load_state)
