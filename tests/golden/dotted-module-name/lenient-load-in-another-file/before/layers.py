from torch import nn


class Layer(nn.Sequential):
    def __init__(self):
        super(Layer, self).__init__()
        self.add_module("norm.1", nn.BatchNorm2d(3))
