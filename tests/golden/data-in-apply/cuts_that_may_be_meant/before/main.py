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


class Miscounted(Function):
    @staticmethod
    def forward(ctx, a, b):
        return a + b

    @staticmethod
    def backward(ctx, grad):
        return grad


def other_path():
    weight = torch.tensor([1.2, 2.7], requires_grad=True)
    (Round.apply((2 * weight).data) * weight).sum().backward()


def second_network():
    x = torch.ones(2)
    online, target_net = nn.Linear(2, 2), nn.Linear(2, 2)
    Product.apply(online(x), target_net(x).data).sum().backward()


def probe():
    body = nn.Linear(2, 2)
    head = nn.Linear(2, 1)
    optimizer = torch.optim.SGD(head.parameters(), lr=0.1)
    head(Round.apply(body(torch.ones(2)).data)).sum().backward()
    optimizer.step()


def plotted(x):
    weight = torch.tensor([1.2, 2.7], requires_grad=True)
    rounded = Round.apply(weight.data)
    (rounded * x).sum().backward()
    return rounded.numpy()


def updated(x):
    weight = torch.tensor([1.2, 2.7], requires_grad=True)
    y = Product.apply(x, weight.data)
    with torch.no_grad():
        weight.mul_(0.5)
    y.sum().backward()


class Decaying(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(2))

    def forward(self, x):
        return Product.apply(x, self.weight.data)

    @torch.no_grad()
    def decay(self):
        self.weight.mul_(0.9)


def updated_by_a_method(x):
    layer = Decaying()
    y = layer(x)
    layer.decay()
    y.sum().backward()


class Codebook(nn.Module):
    def __init__(self):
        super().__init__()
        self.codes = nn.Parameter(torch.ones(2))

    def forward(self, x):
        self.codes.data.lerp_(x.detach(), 0.1)
        return Product.apply(x, self.codes.data)


def consistency():
    first, second = nn.Linear(2, 2), nn.Linear(2, 2)
    Product.apply(first(torch.ones(2)), second(torch.ones(2)).data).sum().backward()


class Scaled(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(torch.ones(2))

    def forward(self, x):
        return Product.apply(x, self.scale.data)


class Twice(nn.Linear):
    def forward(self, x):
        return x @ Round.apply(self.weight.data) + super().forward(x)


def updated_with_all_parameters(x):
    layer = Scaled()
    y = layer(x)
    for each in layer.parameters():
        each.data.mul_(2)
    y.sum().backward()


def reused(x):
    weight = torch.tensor([1.2, 2.7], requires_grad=True)
    rounded = Round.apply(weight.exp().data)
    for _ in range(2):
        (rounded * x).sum().backward()


def truncated(state):
    for _ in range(3):
        state = Round.apply(state.data)
    return state


def unknown(batch):
    return Round.apply(batch.data)


def hides_a_fault():
    weight = torch.tensor([1.2, 2.7], requires_grad=True)
    return Miscounted.apply(weight.data, torch.ones(2))
