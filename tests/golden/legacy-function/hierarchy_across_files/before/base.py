from torch.autograd import Function


class Scale(Function):
    def __init__(self, factor):
        Function.__init__(self)
        self.factor = factor

    def forward(self, x):
        self.save_for_backward(x)
        return x * self.factor

    def backward(self, grad):
        x, = self.saved_tensors
        return grad * self.slope(x)

    def slope(self, x):
        return self.factor
