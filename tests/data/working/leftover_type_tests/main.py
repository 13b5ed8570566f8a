import torch
from torch.autograd import Variable


def to_np(x):
    if type(x) == Variable:
        x = x.data
    return x.detach().numpy()


def norm(x):
    x = x.data if type(x) is Variable else x
    return x.norm()


w = torch.ones(2, requires_grad=True)
norm(w * 2).backward()
print(to_np(w.grad).tolist())
