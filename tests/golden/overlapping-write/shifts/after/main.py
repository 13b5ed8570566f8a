import torch

frames = torch.zeros(1, 8, 4)
frames[:, :-width] = frames[:, width:].clone()
frames[1:] = frames[:-1]
bias = torch.zeros(1).expand(3)
bias += 1
