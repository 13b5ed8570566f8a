import torch
from torch.autograd import Variable

weight = Variable(torch.ones(2), requires_grad=True)
losses = {}
loss = torch.sum(weight * weight)
losses["total"] = loss
losses["total"].backward()
for key in list(losses):
    del losses[key]
print(weight.grad.tolist())
