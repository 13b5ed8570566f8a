import torch

scores = torch.Tensor([0.3, 0.1, 0.2])
_, order = scores.sort(0)
ranks = torch.zeros(3)
ranks[order] = torch.arange(0, 3).float()
print(ranks)
