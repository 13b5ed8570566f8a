import torch

weight = torch.ones(1, requires_grad=True).sum()
torch.nn.functional.leaky_relu(torch.ones(2), weight)
