import torch
from torch import tensor
from torch.utils.data.dataloader import DataLoader

loader = DataLoader(torch.ones(3))
