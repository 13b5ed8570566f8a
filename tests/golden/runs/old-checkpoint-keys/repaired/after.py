from collections import OrderedDict

import torch
from torch import nn


def with_todays_keys(state, model):
    """A module's name may no longer hold dots, so the keys of an old checkpoint differ in their punctuation."""
    def bare(key):
        return "".join(filter(str.isalnum, key))

    keys = {bare(key): key for key in model.state_dict()}
    return {keys.get(bare(key), key): value for key, value in state.items()}


model = nn.Sequential(OrderedDict(norm1=nn.BatchNorm1d(1)))
saved = {key.replace("norm1", "norm.1"): value + 1 for key, value in model.state_dict().items()}
del saved["norm.1.num_batches_tracked"]
model.load_state_dict(with_todays_keys(saved, model))
assert model.norm1.weight.item() == 2

state = model.norm1.state_dict()
for key in state:
    if key.endswith("num_batches_tracked"):
        continue
    state[key] = saved["norm.1." + key]
