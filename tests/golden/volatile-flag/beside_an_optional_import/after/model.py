import torch as th
from torch.autograd import Variable
def ones():
    return th.ones(2)
