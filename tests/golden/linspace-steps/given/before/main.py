import numpy as np
import torch

x = torch.linspace(0, 1, 5) + torch.linspace(0, 1, steps=5) + torch.linspace(*bounds) + np.linspace(0, 1)
