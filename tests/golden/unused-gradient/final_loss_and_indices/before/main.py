import torch
from torch.autograd import Function

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Energy(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.pow(2).sum()

    @staticmethod
    def backward(ctx, grad):
        return 2 * ctx.saved_tensors[0]


class Marked(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2, x.argmax()

    @staticmethod
    def backward(ctx, first, index):
        return 2 * first


class Stop(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 1

    @staticmethod
    def backward(ctx, grad):
        return torch.zeros_like(grad)


loss = Energy.apply(x)
loss.backward()
print(loss.item())
doubled, index = Marked.apply(x)
(Stop.apply(doubled) + doubled.flatten()[index]).sum().backward()
