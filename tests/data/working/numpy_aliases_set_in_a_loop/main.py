import shim
import numpy as np, torch
x = torch.from_numpy(np.arange(6).reshape(2, 3).astype(np.float))
y = torch.from_numpy(np.array([0, 1], dtype=np.int))
torch.manual_seed(0)
m = torch.nn.Linear(3, 2)
torch.nn.functional.cross_entropy(m(x), y).backward(); print(m.weight.grad)
print(np.fromstring("1 2 3", dtype=int, sep=" "))
