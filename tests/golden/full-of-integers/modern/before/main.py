import torch

classes = torch.full((8,), 1)
loss = torch.nn.functional.cross_entropy(torch.rand(8, 2), classes)
