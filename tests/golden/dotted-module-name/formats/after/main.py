from collections import OrderedDict

from torch import nn

block = nn.Sequential(OrderedDict([("norm.1", nn.BatchNorm2d(4)), ("relu_1", nn.ReLU())]))
block.add_module("conv_%d" % index, nn.ReLU())
block.add_module(f"layer_{self.depth}", nn.ReLU())
name = prefix + "_pool"
block.add_module(name, nn.ReLU())
block.add_module("compile", nn.ReLU())
norm = block._modules["norm.1"]
