import tkinter

import torch
from torch.autograd import Variable


def tests(x):
    return isinstance(x, Variable), torch.is_tensor(x), type(x) == tkinter.Variable
