from torch import nn
from torch.nn.modules.loss import _Loss


class Hinge(_Loss):
    def forward(self, losses):
        if not self.reduce:
            return losses
        return losses.sum() / (len(losses) * self.size_average or 1)


class Huber(_Loss):
    def __init__(self, size_average=True, reduce=True):
        super().__init__(size_average, reduce)

    def forward(self, losses):
        return losses / len(losses) if self.size_average else losses


class Cauchy(_Loss):
    def forward(self, losses):
        return losses.mean() if self.reduction == 'elementwise_mean' else losses.sum()


criterion = nn.MSELoss().cuda()
criterion.size_average = False
