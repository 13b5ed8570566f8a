import torch
from torch.autograd import Function
class Exp(Function):
    @staticmethod
    def forward(ctx, x):
        y = x.exp()
        ctx.y = y
        return y
    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.y
x = torch.tensor([0.5, 1.0], requires_grad=True)
y = Exp.apply(x)
for row in torch.eye(2):
    y.backward(row)
print(x.grad.tolist())
