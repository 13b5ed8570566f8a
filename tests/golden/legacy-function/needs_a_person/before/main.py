from torch.autograd import Function


class Ramp(Function):
    def __init__(self, steps):
        self.steps = steps

    def forward(self, x):
        self.steps += 1
        self.save_for_backward(x)
        return x * self.steps

    def backward(self, grad):
        return grad * self.saved_tensors[0]


ramp = Ramp(0)
y = ramp(x)
by_hand = ramp.backward(y)
