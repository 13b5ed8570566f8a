from torch.autograd import Function


class Flip:
    def __call__(self, *inputs):
        return _FlipFunction.apply(*inputs, self)

    def forward(self, x):
        return x * 1.0

    def backward(self, grad):
        return -grad


class _FlipFunction(Function):
    @staticmethod
    def forward(ctx, *args):
        *inputs, ctx.op = args
        return ctx.op.forward(*inputs)

    @staticmethod
    def backward(ctx, *grad_outputs):
        grads = ctx.op.backward(*grad_outputs)
        return (*grads, None) if isinstance(grads, tuple) else (grads, None)


class Internal(Function):
    @staticmethod
    def forward(ctx, x):
        return x * 1.0

    @staticmethod
    def backward(ctx, grad):
        return -grad


def flip(x):
    return Internal.apply(x)
