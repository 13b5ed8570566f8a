import torch
print((torch.tensor([1, 2, 3]) / 2).tolist())
