import torch


class Decay(torch.autograd.Function):
    @staticmethod
    def backward(ctx, grad, *others):
        appended = [torch.zeros(2)]
        appended.append(grad)
        appended[0] += appended[1]
        spread = [torch.zeros(2), *others]
        spread[0] += spread[1]
        joined = [torch.zeros(2)] + [grad]
        joined[0] += joined[1]
        return appended[0], spread[0], joined[0]
