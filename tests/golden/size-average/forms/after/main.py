import torch.nn as nn
import torch.nn.functional as F


class Pixelwise(nn.NLLLoss):
    def __init__(self, weight=None, size_average=True):
        super(Pixelwise, self).__init__(weight, ignore_index=255, reduction='mean' if size_average else 'sum')


class Relative(nn.L1Loss):
    def forward(self, x, y):
        return F.l1_loss(x / y, y / y, reduction=self.reduction)


def losses(x, y, args, average=None, **options):
    return [
        Relative(reduction='sum')(x, y),
        nn.BCELoss(reduction='none')(x, y),
        F.cross_entropy(x, y,
                        reduction='sum',  # divided later
                        ignore_index=0),
        F.mse_loss(x, y, reduction='mean' if average or average is None else 'sum'),
        F.mse_loss(x, y, reduction='none' if args.each else 'sum'),
        F.mse_loss(x, y, reduction='mean'),
        F.mse_loss(x, y, size_average=False, **options),
    ]
