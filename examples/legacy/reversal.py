from torch.autograd import Function


class GradFlip(Function):
    def __init__(self, strength):
        self.strength = strength

    def forward(self, x):
        return x

    def backward(self, grad):
        grad *= -self.strength
        return grad
