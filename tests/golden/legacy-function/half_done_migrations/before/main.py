from torch.autograd import Function


class BothSelfAndCtx(Function):
    @staticmethod
    def forward(self, ctx, x):
        ctx.save_for_backward(x)
        return x * x

    def backward(self, ctx, grad):
        return 2 * grad * ctx.saved_variables[0]


class SelfIsGone(Function):
    @staticmethod
    def forward(x):
        self.save_for_backward(x)
        return x.exp()

    @staticmethod
    def backward(grad):
        return grad * self.saved_tensors[0].exp()


class UselessConstructor(Function):
    def __init__(self, scale):
        super().__init__()
        self.scale = scale

    @staticmethod
    def forward(ctx, x, scale):
        ctx.scale = scale
        return x * scale

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.scale, None


class HelperThroughCtx(Function):
    limit = 1.0

    @staticmethod
    def forward(ctx, x):
        ctx.mark_shared_storage((x, x))
        return ctx.clip(x)

    def clip(self, x):
        return x.clamp(max=self.limit)


class Child(BothSelfAndCtx):
    @staticmethod
    def forward(ctx, x):
        return super().forward(ctx, x) + 1


def run(x):
    square = BothSelfAndCtx()
    return square(x) + SelfIsGone().apply(x) + UselessConstructor(2).apply(x, 2) + HelperThroughCtx.apply(x)


class GradientOnly(Function):
    def forward(ctx, x):
        return x.sign()

    def backward(grad_output):
        grad_input = grad_output
        return grad_input
