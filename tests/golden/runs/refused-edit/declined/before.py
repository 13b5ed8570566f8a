import torch

weight, other = torch.zeros(2, requires_grad=True), torch.ones(1, requires_grad=True)
weight[0] = other
