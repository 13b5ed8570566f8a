import torch
from torch import nn


class B(nn.Module):
    def __init__(s, track):
        super(B, s).__init__()
        s.register_buffer("mean", None)
        if track:
            s.register_buffer("mean", torch.zeros(1))


print(list(B(True).state_dict()))
