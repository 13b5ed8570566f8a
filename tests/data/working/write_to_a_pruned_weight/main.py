import torch
from torch import nn
import torch.nn.utils.prune as prune
fc = nn.Linear(2, 2); prune.identity(fc, "weight")
fc.weight[0] *= 2
fc.weight.sum().backward(); print(fc.weight_orig.grad.tolist())
