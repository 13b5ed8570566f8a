from torch.autograd import Variable

SIZES = {list: len, Variable: lambda x: x.numel()}
LABELS = {Variable: "variable"}


def size(x):
    return SIZES[type(x)](x)
