import torch
x = torch.tensor([[1, 2, 3]])
print((x / 2).tolist(), x.mT.amax().item())
