from torch.autograd import Function


class Base(Function):
    @staticmethod
    def forward(cls, ctx, x):
        ctx.save_for_backward(x)
        return cls.compute(x)

    @staticmethod
    def backward(ctx, grad):
        return grad


class Round(Base):
    @staticmethod
    def compute(x):
        return x.round()

    @classmethod
    def forward(cls, ctx, x):
        return super().forward(cls=cls, ctx=ctx, x=x)


y = Round.apply(x)
