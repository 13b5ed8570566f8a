from model import Variable, ones
import torch
try:
    from torch.utils.tensorboard import SummaryWriter
except ImportError:
    SummaryWriter = None


@torch.no_grad()
def f(net, x):
    v = Variable(x)
    return net(v)
print(f(lambda v: v + 1, ones()))
