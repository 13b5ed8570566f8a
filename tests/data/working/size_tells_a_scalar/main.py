import torch
from torch.autograd import Variable
def fmt(t):
    if t.size():
        return "vec"
    return "scalar"
print(fmt(Variable(torch.ones(2)).sum()))
