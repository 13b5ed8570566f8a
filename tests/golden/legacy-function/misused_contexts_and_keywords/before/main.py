from torch.autograd import Function


class Clamp(Function):
    @staticmethod
    def forward(ctx, x, low=0.0, high=1.0):
        ctx.metadata = low, high
        return x.clamp(low, high) * ctx.gain


class Loud(Clamp):
    gain = 2.0


class Flip(Function):
    def __init__(self, dim):
        self.dim = dim

    def forward(self, x):
        return x.flip(self.dim)

    backward = forward


def run(x):
    return Loud.apply(x, high=2.0) + Loud.apply(x, low=0.5) + Flip(0)(x)
