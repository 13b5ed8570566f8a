import torch
from torch import nn
from torch.autograd import Function


class Round(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backward(ctx, grad):
        return grad


class Product(Function):
    @staticmethod
    def forward(ctx, a, b):
        ctx.save_for_backward(a, b)
        return a * b

    @staticmethod
    def backward(ctx, grad):
        a, b = ctx.saved_tensors
        return grad * b, grad * a


class Snap(nn.Module):
    def forward(self, x):
        return Round.apply(x)


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = nn.Linear(2, 2)
        self.weight = nn.Parameter(torch.empty(2))
        self.bias = nn.Parameter(torch.empty(2, 1))
        self.reset_parameters()

    def reset_parameters(self):
        nn.init.constant_(self.weight, 2.0)
        self.bias.data.fill_(0.7)

    def forward(self, x):
        hidden = torch.tanh(self.encoder(x))
        weight = self.weight
        y = Product.apply(a=hidden, b=weight)
        return y + Round.apply(self.bias.view(-1)) + self.weight.size(0)


def rounded(tensor):
    return Round.apply(tensor)


class Wrapped(nn.Linear):
    def forward(self, x):
        return nn.functional.linear(x, rounded(self.weight), self.bias)


def trained_in_a_loop():
    scale = torch.tensor([1.2, 2.7], requires_grad=True)
    optimizer = torch.optim.SGD([scale], lr=0.1)
    for _ in range(2):
        optimizer.zero_grad()
        loss = Product.apply(scale, torch.ones(2)).sum()
        loss.backward()
        optimizer.step()
    return scale


def trained_by_hand():
    shift = torch.tensor([1.2, 2.7], requires_grad=True)
    for _ in range(2):
        Product.apply(shift, torch.ones(2)).sum().backward()
        with torch.no_grad():
            shift -= 0.1 * shift.grad
    return shift


layer = Layer()
stack = nn.Sequential(nn.Linear(2, 2), Snap(), Wrapped(2, 1))
(layer(torch.ones(2)).sum() + stack(torch.ones(2)).sum()).backward()
leaves = [*layer.parameters(), *stack.parameters(), trained_in_a_loop(), trained_by_hand()]
print([int(each.grad is not None) for each in leaves])
