import torch


class Memory(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("bias", torch.Tensor(4))  # learned nowhere
        self.bias.uniform_()
        self.register_buffer("mask", None)
        self.register_buffer("mask", torch.ones(4))
