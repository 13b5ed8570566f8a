import numpy as np
import torch

first = torch.from_numpy(np.array([1, 0], dtype=np.ubyte))
second = torch.from_numpy(np.array([1, 0]).astype("u1"))
kept = torch.ones(2).masked_fill(first.bool(), 0), torch.ones(2).masked_fill(second.bool(), 0)
