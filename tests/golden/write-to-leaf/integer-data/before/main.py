import torch

weight = torch.nn.Parameter(torch.ones(1))
weight.data = weight.data.double()
weight.data = weight.data.long()
