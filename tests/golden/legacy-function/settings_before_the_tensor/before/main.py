import torch
from torch.autograd import Function


class Power(Function):
    @staticmethod
    def forward(ctx, exponent, matrix):
        ctx.exponent = exponent
        ctx.save_for_backward(matrix)
        return matrix.pow(exponent)

    @staticmethod
    def backward(ctx, grad):
        (matrix,) = ctx.saved_tensors
        return None, grad * ctx.exponent * matrix.pow(ctx.exponent - 1)


print(Power(2)(torch.ones(2, requires_grad=True)))
