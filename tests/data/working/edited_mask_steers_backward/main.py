import torch
from torch.autograd import Function
class Drop(Function):
    @staticmethod
    def forward(ctx, x):
        keep = (x > 0).float()
        ctx.keep = keep
        ctx.mark_non_differentiable(keep)
        return x * 1.0, keep
    @staticmethod
    def backward(ctx, g, _):
        return g * ctx.keep
x = torch.tensor([1., 2., -1.], requires_grad=True)
y, keep = Drop.apply(x)
keep[0] = 0  # the padding position takes no gradient
y.sum().backward(); print(x.grad.tolist())
