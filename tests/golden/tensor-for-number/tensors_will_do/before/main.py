import json

import numpy as np
import torch

labels, table = torch.LongTensor([0, 1]), torch.rand(2, 3)
names = ["cat", "dog"]
print(names[labels[0]], table[labels[1]], np.ones(2)[labels[0]], range(labels.max()))
print("%d {}".format(labels.max()) % labels.sum(), str(table[0]))
json.dumps(labels.sum(), default=int)
torch.Tensor(table), torch.Tensor(labels.max(), 2)
state = {table: 1}
state[table]
row = table[0]
table[0] = 1
