import numpy as np
import torch

frames, history, other = np.zeros(4), [1, 2], torch.zeros(4)
frames[:-1] = frames[1:]
history[:-1] = history[1:]
other[:2] = other[2:]
