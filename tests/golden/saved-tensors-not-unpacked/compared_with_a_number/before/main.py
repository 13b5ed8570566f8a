import torch


class Rectify(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        y = x.clamp(min=0)
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx, grad):
        assert ctx.saved_tensors != ()
        y = ctx.saved_tensors
        grad = grad.clone()
        grad[y == 0] = 0
        return grad


x = torch.tensor([-1.0, 1.0], requires_grad=True)
Rectify.apply(x).sum().backward()
assert x.grad.tolist() == [0, 1]
