import numpy as np
import torch

steps = torch.arange(6)
table = torch.ones(6)
print(steps / 4, table[(steps / 4).long()], table[steps // 2], table[torch.div(steps, 2, rounding_mode="floor")])
print(steps.eq(1).sum() / len(steps), table / 2, np.arange(4) / 2, table[steps / 2 > 1])
