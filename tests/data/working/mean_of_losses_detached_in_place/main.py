import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)
m = nn.Linear(2, 1)
def run(train):
    losses = []
    with torch.set_grad_enabled(train):
        for _ in range(3):
            loss = m(torch.randn(4, 2)).square().mean()
            if train:
                loss.backward()
                loss.detach_()
            losses.append(loss)
    return np.mean(losses)
import json
print(json.dumps({"train": run(True).astype(float), "val": run(False).astype(float)}), m.weight.grad)
