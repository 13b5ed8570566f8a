import torch, functools
from torch.nn.functional import dropout

drop = functools.partial(dropout, p=0.5)
print(drop(torch.ones(8)).sum().item() == 8 and drop(torch.ones(8)).min().item())
