from torch.autograd import Variable
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
def add_penalty(total, w):
    total += 0.1 * w.norm()
def regroup(t):
    if t.dim() == 0:
        return t.unsqueeze(0)
    return t
w = Variable(torch.randn(3), requires_grad=True)
loss = torch.zeros(1)
loss += F.mse_loss(w, torch.ones(3))
add_penalty(loss, w)
parts = [regroup(t) for t in (loss, w.sum(), w[w > 100])]
print([("vector" if t.size() else "scalar") for t in (loss, w.sum(), w[w > 100])])
torch.cat(parts).sum().backward()
print(loss.data[0], w.grad)
