import torch

weight = torch.zeros(2, requires_grad=True)
with torch.no_grad():
    weight[0] = 3
with torch.no_grad():
    weight[1:].fill_(-1)
hidden = weight.relu()
hidden = hidden + weight
hidden.sum().backward()
assert weight.grad.tolist() == [2, 1]
