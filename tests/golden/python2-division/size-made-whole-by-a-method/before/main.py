import torch


class Block(object):
    def __init__(self, channels):
        self.width = channels / 2
        self._align()
        self.bias = torch.zeros(self.width)

    def _align(self):
        self.width = int(self.width + 0.5)


print(Block(5).bias.size())
