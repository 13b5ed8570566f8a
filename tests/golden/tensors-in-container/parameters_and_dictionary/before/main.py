import torch


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, weights, shape):
        return {"y": x * weights[0]}

    @staticmethod
    def backward(ctx, grad):
        return None, [grad], None


layer, x = torch.nn.Linear(1, 1), torch.ones(1)
Scale.apply(x, list(layer.parameters()), tuple(x.shape))["y"].sum().backward()
