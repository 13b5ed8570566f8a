import torch
from torch.autograd import Variable
net = torch.nn.Linear(3, 1)
def run(x, volatile=False):
    v = Variable(x, volatile=volatile)
    return net(v)
run(torch.ones(3)).backward()
print(run(torch.ones(3), volatile=True).requires_grad)
