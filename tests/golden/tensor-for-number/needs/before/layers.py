import torch


class Head(torch.nn.Module):
    def __init__(self, classes):
        super(Head, self).__init__()
        self.bias = torch.nn.Parameter(torch.Tensor(classes))
