import torch

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


x.mean().view(1).backward(torch.ones(1))
x.mean().backward(torch.tensor(1.0))
x.sum(0).backward(torch.ones(2))
