import torch
from torch.autograd import Variable
class Sched:
    def __init__(self, n):
        self.warm = n / 10
    def lr(self, i):
        return Variable(torch.ones(1)) * i / self.warm
    def plot(self):
        return [self.lr(i) for i in range(self.warm)]
print(Sched(25).lr(1).tolist())
