from torch.autograd import Function


class Round(Function):
    @staticmethod
    def forward(ctx, x):
        return x.round()

    @staticmethod
    def backwards(ctx, grad):
        return grad


class Unwind(Function):
    @staticmethod
    def forward(ctx, x):
        return Unwind.backward_(x)

    @staticmethod
    def backward_(x):
        return x.flip(0)
