from model import Variable, ones
try:
    from torch.utils.tensorboard import SummaryWriter
except ImportError:
    SummaryWriter = None


def f(net, x):
    v = Variable(x, volatile=True)
    return net(v)
print(f(lambda v: v + 1, ones()))
