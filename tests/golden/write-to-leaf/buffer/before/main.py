import torch

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


rows = torch.zeros(2, 2, requires_grad=True)
rows[0] = x[0] * 2
