import kernels
from torch.autograd import Function


class Native(Function):
    @staticmethod
    def forward(ctx, x, k: int):
        ctx.save_for_backward(x, k)
        return x * k

    @staticmethod
    def backward(ctx, grad):
        return kernels.gradient(ctx, grad), None


class Miscounted(Function):
    @staticmethod
    def forward(ctx, x, k: int):
        ctx.save_for_backward(x, k)
        return x * k

    @staticmethod
    def backward(ctx, grad):
        x, k, w = ctx.saved_tensors
        return grad * k, None
