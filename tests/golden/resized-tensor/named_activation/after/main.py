import torch

x = torch.tensor([[0.5, -2.0], [1.0, 3.0]], requires_grad=True)


hidden = x * 2
hidden = hidden.reshape(4)
assert hidden.shape == (4,)
