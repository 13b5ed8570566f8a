import numpy as np
import torch
from torch.autograd import Function
class Tie(Function):
    @staticmethod
    def forward(ctx, w):
        return w
    @staticmethod
    def backward(ctx, g):
        return g
store = np.zeros(2, dtype="float32")
w = torch.from_numpy(store).requires_grad_()
v = Tie.apply(w)
store[:] = 3
print(v.sum().item())
