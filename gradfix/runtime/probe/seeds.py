"""Makes two runs on one PyTorch release draw the same numbers."""

import importlib
import random

from .patching import or_none
from .pytorch import torch


def seed_everything():
    # type: () -> None
    random.seed(0)
    torch.manual_seed(0)
    torch.backends.cudnn.deterministic = True
    or_none(lambda: importlib.import_module("numpy").random.seed(0))()
