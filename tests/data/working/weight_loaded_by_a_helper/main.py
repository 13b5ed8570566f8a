import torch
from torch import nn
from torch.autograd import Function


class Id(Function):
    @staticmethod
    def forward(ctx, x):
        return x

    @staticmethod
    def backward(ctx, g):
        return g


def restore(model):
    model.load_state_dict({"weight": torch.ones(1, 2), "bias": torch.zeros(1)})


def main():
    m = nn.Linear(2, 1)
    tied = Id.apply(m.weight)
    restore(m)
    print(tied.tolist())


main()
