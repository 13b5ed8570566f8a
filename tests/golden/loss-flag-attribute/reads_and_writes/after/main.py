from torch import nn
from torch.nn.modules.loss import _Loss


class Hinge(_Loss):
    def forward(self, losses):
        if self.reduction == 'none':
            return losses
        return losses.sum() / (len(losses) * (self.reduction != 'sum') or 1)


class Huber(_Loss):
    def __init__(self, size_average=True, reduce=True):
        super().__init__(size_average, reduce)
        self.size_average = size_average

    def forward(self, losses):
        return losses / len(losses) if self.size_average else losses


class Cauchy(_Loss):
    def forward(self, losses):
        return losses.mean() if self.reduction in ('mean', 'elementwise_mean') else losses.sum()


criterion = nn.MSELoss().cuda()
criterion.size_average = False
