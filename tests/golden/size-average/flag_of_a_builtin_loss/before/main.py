import torch
import torch.nn as nn
import torch.nn.functional as F


class Both:
    def __init__(self):
        self.criterion = nn.NLLLoss(size_average=False)

    def extra(self, a, b):
        return F.kl_div(a, b, size_average=self.criterion.size_average)


print(Both().extra(torch.zeros(2, 2), torch.full((2, 2), 0.5)))
