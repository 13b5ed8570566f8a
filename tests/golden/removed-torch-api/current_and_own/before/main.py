import numpy as np
import torch

try:
    from torch.utils.ffi import create_extension
except ImportError:
    create_extension = None


class Agent(torch.nn.Module):
    def __init__(self, backend):
        super().__init__()
        self._backend = backend

    def reinforce(self, x):
        return self._backend.fft(torch.fft.rfft(x), np.fft.fft(x))


Agent(np.fft).reinforce(torch.ones(2))
