from collections import OrderedDict

import torch
from torch import nn

model = nn.Sequential(OrderedDict(norm1=nn.BatchNorm1d(1)))
saved = {key.replace("norm1", "norm.1"): value + 1 for key, value in model.state_dict().items()}
del saved["norm.1.num_batches_tracked"]
model.load_state_dict(saved)
assert model.norm1.weight.item() == 2

state = model.norm1.state_dict()
for key in state:
    state[key] = saved["norm.1." + key]
