from torch.autograd import Function


class BothSelfAndCtx(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(ctx, grad):
        return 2 * grad * ctx.saved_tensors[0]


class SelfIsGone(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x.exp()

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[0].exp()


class UselessConstructor(Function):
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
        return HelperThroughCtx.clip(ctx, x)

    @staticmethod
    def clip(ctx, x):
        return x.clamp(max=HelperThroughCtx.limit)


class Child(BothSelfAndCtx):
    @staticmethod
    def forward(ctx, x):
        return super(Child, Child).forward(ctx, x) + 1


def run(x):
    return BothSelfAndCtx.apply(x) + SelfIsGone.apply(x) + UselessConstructor.apply(x, 2) + HelperThroughCtx.apply(x)


class GradientOnly(Function):
    @staticmethod
    def forward(ctx, x):
        return x.sign()

    @staticmethod
    def backward(ctx, grad_output):
        grad_input = grad_output
        return grad_input
