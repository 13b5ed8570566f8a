import torch

turned = torch.ones(2, 3).t()
flat = turned.view(-1)
flat[0] = 0
