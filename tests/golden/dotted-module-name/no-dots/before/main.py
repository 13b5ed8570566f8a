from collections import OrderedDict

block.add_module("layer{0.depth}".format(self), layer)
block.add_module(name.replace(".", "_"), layer)
state = OrderedDict([("conv.weight", weight)])
