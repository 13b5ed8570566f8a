import torch
from torch.nn import init

try:
    from torch._six import inf
except ImportError:
    from torch import inf

normal = init.normal_ if hasattr(init, 'normal_') else init.normal
gain = init.calculate_gain('relu') * torch.normal(0, 1, (1,))
ignored = [init.uniform, init.uniform_]
