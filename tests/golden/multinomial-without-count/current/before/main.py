import torch

a = weights.multinomial(num_samples=2)
b = torch.multinomial(weights, 1), torch.multinomial(*arguments)
