from torch import nn


class Wrapper(nn.MSELoss):
    def __init__(self, size_average=None, reduce=None, reduction='mean'):
        super().__init__(size_average, reduce, reduction)


class FocalLoss(nn.Module):
    def __init__(self, size_average=True):
        super().__init__()
        self.size_average = size_average


losses = FocalLoss(size_average=False), Wrapper(size_average=False), nn.NLLLoss(None, None, 0)
