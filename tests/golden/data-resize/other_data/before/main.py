import torch


class Cache:
    def __init__(self):
        self.data = torch.ones(1)

    def grow(self):
        self.data.resize_(4)


Cache().data.resize_(2)
x = torch.ones(2)
x.data = x.data.resize_(4)
x.resize_(5)
row = x.data.unsqueeze_(0)
