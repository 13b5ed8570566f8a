import torch.nn as nn
import torch.nn.functional as F


class Pixelwise(nn.NLLLoss):
    def __init__(self, weight=None, size_average=True):
        super(Pixelwise, self).__init__(weight, size_average, 255)


class Relative(nn.L1Loss):
    def forward(self, x, y):
        return F.l1_loss(x / y, y / y, size_average=self.size_average, reduce=self.reduce)


def losses(x, y, args, average=None, **options):
    return [
        Relative(size_average=False)(x, y),
        nn.BCELoss(reduce=False)(x, y),
        F.cross_entropy(x, y,
                        size_average=False,  # divided later
                        ignore_index=0),
        F.mse_loss(x, y, size_average=average),
        F.mse_loss(x, y, size_average=False, reduce=not args.each),
        F.mse_loss(x, y, reduction='elementwise_mean'),
        F.mse_loss(x, y, size_average=False, **options),
    ]
