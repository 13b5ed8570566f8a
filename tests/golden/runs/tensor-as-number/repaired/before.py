import json

import numpy as np
import torch

labels = torch.tensor([1, 0])
names = {0: "cat", 1: "dog", (1, 0): "both"}
assert names[labels[0]] == "dog"
assert names[labels[0], labels[1]] == "both"
assert round(labels.float().mean(), 1) == 0.5
loss = torch.ones(1, requires_grad=True) * 2
assert "{:.1f}".format(loss) == "2.0"
assert json.dumps({"hits": labels.sum(), "seen": np.int64(2)}) == '{"hits": 1, "seen": 2}'
