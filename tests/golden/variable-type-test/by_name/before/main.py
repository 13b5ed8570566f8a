from torch.autograd import Variable


def kinds(x):
    name = x.__class__.__name__
    return type(x).__name__ == "Variable", name != "Variable", "Variable" in str(type(x))


def stays(x, label):
    return type(x).__name__ in ("Variable", "Tensor"), label == "Variable"


def leaf(x):
    if type(x).__name__ != "Variable":
        x = Variable(x, requires_grad=True)
    return x


def wrapped(x):
    return Variable(x)
