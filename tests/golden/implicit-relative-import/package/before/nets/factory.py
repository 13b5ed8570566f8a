import os, settings
import parts.conv
import parts.conv as convolution
import random as chance


def build():
    import resnet

    return [settings.SLOPE, parts.conv.SIZE, convolution.SIZE, chance.SEED, resnet.DEPTH, os.curdir]
