import numpy as np
import torch

rows, order = torch.arange(4.0), torch.randperm(4)
rows[order] = rows
array = np.arange(4)
array[np.random.permutation(4)] = array
