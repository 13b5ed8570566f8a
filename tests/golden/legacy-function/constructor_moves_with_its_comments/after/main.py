import json

import torch
from torch.autograd import Function


SCALE = 3.0


class Shrink(Function):
    """Shrinks."""

    # Built once a call.
    # in units of the input
    # nothing to set up
    @staticmethod
    def forward(ctx, x, width, gain=SCALE):
        """Zero the middle."""
        # The gain scales the gradient.
        # Half on each side.
        ctx.half = width / 2.0
        if gain < 0:
            raise ValueError('negative gain')
        ctx.gain = gain  # kept for backward
        # The mask is all that backward needs.
        ctx.mask = (x.abs() > ctx.half).float()
        return x * ctx.mask

    @staticmethod
    def backward(ctx, grad):
        if not ctx.needs_input_grad[0]:
            return None, None, None
        return ((grad * ctx.mask
                 * ctx.gain), None, None)  # scaled


x = torch.tensor([-2.0, 0.25, 1.0], requires_grad=True)
y = Shrink.apply(  # outer
    Shrink.apply(x, 0.2, 2.0), 1.0)
y.sum().backward()
print(json.dumps([y.tolist(), x.grad.tolist()]))
