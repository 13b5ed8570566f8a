import torch
from torch import nn
from torch.nn.utils import parametrize
import torch.profiler
print((torch.tensor([1, 2, 3]) / 2).tolist(), parametrize.is_parametrized(nn.ReLU()))
