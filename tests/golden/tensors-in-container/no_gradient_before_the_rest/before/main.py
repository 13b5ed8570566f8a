import torch


class Step(torch.autograd.Function):
    @staticmethod
    def forward(ctx, options, x, *weights):
        return x + sum(weights)

    @staticmethod
    def backward(ctx, grad):
        rest = [grad for _ in ctx.needs_input_grad[2:]]
        return None, grad, *rest


x = torch.ones(2, requires_grad=True)
y = Step.apply({"start": x * 2}, x, x)


class Joined(Step):
    @staticmethod
    def backward(ctx, grad):
        return (None,) * 1 + (grad, grad)


z = Joined.apply([x * 2], x, x)
