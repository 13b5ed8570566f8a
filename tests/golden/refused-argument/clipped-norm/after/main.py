import json

from torch import nn

weights = list(nn.Linear(1, 1).parameters())
print(nn.utils.clip_grad_norm_(weights, 1))
log = {"norm": nn.utils.clip_grad_norm_(weights, 1).item()}
print(json.dumps(log))
