import torch
from torch import nn
from torch.autograd import Function
import threading
class Pre(Function):
    @staticmethod
    def forward(ctx, w):
        return w
    @staticmethod
    def backward(ctx, g):
        return g
def fetch(t):
    t.fill_(4)
w = nn.Parameter(torch.zeros(2))
v = Pre.apply(w)
th = threading.Thread(target=fetch, args=(w.data,))
th.start(); th.join()
print((v * 2).tolist())
