import json

import torch
from torch.autograd import Function


SCALE = 3.0


class Shrink(Function):
    """Shrinks."""

    # Built once a call.
    def __init__(self,
                 width,  # in units of the input
                 gain=SCALE):
        """The gain scales the gradient."""
        super(Shrink, self).__init__()  # nothing to set up
        # Half on each side.
        self.half = width / 2.0
        if gain < 0:
            raise ValueError('negative gain')
        self.gain = gain  # kept for backward
        self.mask = None

    def forward(self, x):
        """Zero the middle."""
        # The mask is all that backward needs.
        self.mask = (x.abs() > self.half).float()
        return x * self.mask

    def backward(self, grad):
        if not self.needs_input_grad[0]:
            return None
        return (grad * self.mask
                * self.gain)  # scaled


x = torch.tensor([-2.0, 0.25, 1.0], requires_grad=True)
y = Shrink(1.0)(  # outer
    Shrink(0.2, gain=2.0)(x))
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist()]))
