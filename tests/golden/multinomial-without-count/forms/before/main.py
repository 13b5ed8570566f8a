import torch

a = policy(state).multinomial().data
b = torch.multinomial(weights, replacement=True)
