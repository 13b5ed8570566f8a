import torch

weight = torch.zeros(2, requires_grad=True)
weight[0] = 3
weight[1:].fill_(-1)
hidden = weight.relu()
hidden += weight
hidden.sum().backward()
assert weight.grad.tolist() == [2, 1]
