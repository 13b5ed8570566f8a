import extension
from torch.autograd import Function


class Convolve(Function):
    @staticmethod
    def forward(ctx, x, bias):
        ctx.save_for_backward(x)
        out = extension.convolve(x)
        out += bias
        return out

    @staticmethod
    def backward(ctx, grad):
        return extension.deconvolve(grad, *ctx.saved_tensors), grad


class Accumulate(Function):
    @staticmethod
    def forward(ctx, x, total):
        out = extension.convert(total)
        out += x
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad, None


class Fill(Function):
    @staticmethod
    def forward(ctx, x, engine):
        buffer = x.new_zeros(x.shape)
        ctx.save_for_backward(buffer)
        out = engine.run(x, buffer).view(-1)
        out += 1
        return out
