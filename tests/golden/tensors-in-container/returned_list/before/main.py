import torch
from torch.autograd import Function
from torch.testing import assert_close

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


class Pair(Function):
    @staticmethod
    def forward(ctx, x):
        return [x * 2, x * 3]

    @staticmethod
    def backward(ctx, first, second):
        return 2 * first + 3 * second


class Many(Function):
    @staticmethod
    def forward(ctx, x):
        found = []
        for factor in (2, 3):
            found.append(x * factor)
        return found

    @staticmethod
    def backward(ctx, *grads):
        return 2 * grads[0] + 3 * grads[1]


a, b = Pair.apply(x)
assert_close(torch.autograd.grad((a + b + x).sum(), x), torch.autograd.grad((x * 6).sum(), x))
assert_close(torch.autograd.grad((torch.cat(Many.apply(x)) + x.mean()).sum(), x), torch.autograd.grad((x * 7).sum(), x))
