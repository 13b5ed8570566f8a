import torch


class Memory(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("bias", None)
        self.bias = torch.zeros(4)
