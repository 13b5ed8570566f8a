import torch


class Memory(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.bias = torch.Tensor(4)  # learned nowhere
        self.bias.uniform_()
        self.register_buffer("bias", self.bias.data)
        self.mask = None
        self.register_buffer("mask", torch.ones(4))
