import torch
import torch.nn.functional as F
def loss(p, multi):
    y = torch.full((2,), 1)
    if multi:
        return F.cross_entropy(p, y)
    return F.binary_cross_entropy(p[:, 0], y)
print(loss(torch.ones(2, 2), True).item())
