import yaml
from ops import REGISTRY
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
cfg = yaml.safe_load("acts: [{name: sign, args: [0.7]}, {name: round, args: []}]")
for a in cfg["acts"]:
    x = torch.randn(5, requires_grad=True)
    y = REGISTRY[a["name"]]().apply(x, *a["args"])
    (y * torch.arange(5)).sum().backward()
    print(y.tolist(), x.grad)
