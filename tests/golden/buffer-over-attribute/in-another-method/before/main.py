from torch import nn


class Pruned(nn.Linear):
    def __init__(self):
        super().__init__(2, 2)
        self.mask = None
        self.scale = 1
        self.register_buffer("count", None)
        self.count = None
        self.cache = None

    def prune(self, mask):
        self.register_buffer("mask", mask)
        self.register_buffer("scale", mask.mean())
        self.register_buffer("count", mask.sum())
        del self.cache
        self.register_buffer("cache", mask)
