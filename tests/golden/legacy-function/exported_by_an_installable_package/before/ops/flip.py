from torch.autograd import Function


class Flip(Function):
    def forward(self, x):
        return x * 1.0

    def backward(self, grad):
        return -grad


class Internal(Function):
    def forward(self, x):
        return x * 1.0

    def backward(self, grad):
        return -grad


def flip(x):
    return Internal()(x)
