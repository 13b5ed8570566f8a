import os
from . import settings
from . import parts
from .parts import conv as _parts_conv
from .parts import conv as convolution
from . import random as chance


def build():
    import importlib
    resnet = importlib.import_module(".resnet", __package__)

    return [settings.SLOPE, parts.conv.SIZE, convolution.SIZE, chance.SEED, resnet.DEPTH, os.curdir]
