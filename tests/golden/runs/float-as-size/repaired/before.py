import numpy as np
import torch

width = 7
half = width / 2
assert torch.zeros(half, 2).shape == (3, 2)
assert torch.zeros(width / 2, 1).shape == (3, 1)
assert [1, 2, 3, 4][: width / 4 * 2] == [1, 2]
assert len(np.zeros(width * 0.5)) == 3
