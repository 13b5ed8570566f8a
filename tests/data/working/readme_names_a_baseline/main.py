import torch
import torch.nn.functional as F
counts = torch.tensor([1, 2, 3])
print(counts / 2, F.grid_sample(torch.arange(4.).view(1, 1, 2, 2), torch.full((1, 1, 1, 2), .3)))
