import torch
import torch.nn.functional as F


class Round(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backward(ctx, grad):
        return grad


QUANTIZERS = {"round": Round.apply}


class Quantized(torch.nn.Linear):
    def forward(self, x, quantize=Round.apply):
        return F.linear(x, quantize(self.weight.data), QUANTIZERS["round"](self.bias.data))


def error(layer, quantize=Round.apply):
    return (quantize(layer.weight.data) - layer.weight.data).abs().numpy()


Quantized(2, 2)(torch.ones(1, 2)).sum().backward()
