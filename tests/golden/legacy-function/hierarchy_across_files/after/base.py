from torch.autograd import Function


class Scale:
    def __init__(self, factor):
        self.factor = factor

    def __call__(self, *inputs):
        return _ScaleFunction.apply(*inputs, self)

    def forward(self, ctx, x):
        ctx.save_for_backward(x)
        return x * self.factor

    def backward(self, ctx, grad):
        x, = ctx.saved_tensors
        return grad * self.slope(ctx, x)

    def slope(self, ctx, x):
        return self.factor


class _ScaleFunction(Function):
    @staticmethod
    def forward(ctx, *args):
        *inputs, ctx.op = args
        return ctx.op.forward(ctx, *inputs)

    @staticmethod
    def backward(ctx, *grad_outputs):
        grads = ctx.op.backward(ctx, *grad_outputs)
        return (*grads, None) if isinstance(grads, tuple) else (grads, None)
