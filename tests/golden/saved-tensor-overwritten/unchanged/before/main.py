import torch
from torch import nn
from torch.autograd import Function


class Relu(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.mark_dirty(x)
        ctx.save_for_backward(x)
        return x.relu_()

    @staticmethod
    def backward(ctx, grad):
        x, = ctx.saved_tensors
        return grad * (x > 0)


class Finished(Function):
    @staticmethod
    def forward(ctx, x):
        out = x.clone()
        ctx.save_for_backward(out)
        out.clamp_(min=0)
        return out

    @staticmethod
    def backward(ctx, grad):
        out, = ctx.saved_tensors
        return grad * (out > 0)


class Scratch(Function):
    @staticmethod
    def forward(ctx, x, n):
        ctx.save_for_backward(x, x.cos())
        ctx.n = n
        return x.sin()

    @staticmethod
    def backward(ctx, grad):
        x, slope = ctx.saved_tensors
        slope *= grad
        ctx.n += 1
        return slope, None


class Shape(Function):
    @staticmethod
    def forward(ctx, x):
        ctx.out = x * 2
        return ctx.out

    @staticmethod
    def backward(ctx, grad):
        return grad.view(ctx.out.shape) * 2


x = torch.ones(2, 2, requires_grad=True)
for _ in range(2):
    y = Shape.apply(Scratch.apply(x, 1))
    y += 1
    y.sum().backward()
    with torch.no_grad():
        x -= x.grad


class StateByName(Function):
    @staticmethod
    def forward(ctx, x):
        path = torch.stack([x * step for step in range(3)])
        ctx.save_for_backward(path)
        return path

    @staticmethod
    def backward(ctx, grad):
        (path,) = ctx.saved_tensors
        state = {"total": torch.zeros_like(path[0]), "row": path[-1]}
        for step in range(3):
            state["row"] = path[step]
            state["total"] += grad[step] * step
            state = {name: value.detach() for name, value in state.items()}
        return state["total"]
