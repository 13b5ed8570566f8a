import torch
from torch.autograd import Function
class Lin(Function):
    @staticmethod
    def forward(ctx, x, w, b):
        ctx.save_for_backward(x, w)
        return x @ w + b
    @staticmethod
    def backward(ctx, g):
        x, w = ctx.saved_tensors
        gx = gw = gb = None
        if ctx.needs_input_grad[0]:
            gx = g @ w.t()
        if ctx.needs_input_grad[1]:
            rows = g.reshape(-1, 2)
            gw = x.t() @ rows
        if ctx.needs_input_grad[1]:
            gb = rows.sum(0)
        return gx, gw, gb
x = torch.ones(1, 2, requires_grad=True); w = torch.ones(2, 2); b = torch.ones(2, requires_grad=True)
Lin.apply(x, w, b).sum().backward(); print(x.grad.tolist())
