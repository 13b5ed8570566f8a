import torch
from torch.autograd import Variable


class Utils:
    @staticmethod
    def repackage(h):
        if isinstance(h, torch.Tensor):
            return Variable(h.data)
        return tuple(Utils.repackage(v) for v in h)


print(len(Utils.repackage((torch.ones(2), torch.ones(2)))), torch.ones(1).item())
