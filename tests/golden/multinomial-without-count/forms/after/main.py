import torch

a = policy(state).multinomial(1).data
b = torch.multinomial(weights, 1, replacement=True)
