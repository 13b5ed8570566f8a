from collections import namedtuple
import torch
from torch.autograd import Variable

Pair = namedtuple("Pair", ["x", "y"])


class Feed(torch.utils.data.DataLoader):
    def __init__(self, *args, volatile=False, **kwargs):
        super().__init__(*args, **kwargs)
        self.volatile = volatile

    def wrap(self, raw):
        x = Variable(raw[0], volatile=self.volatile)
        y = Variable(raw[1], volatile=self.volatile)
        return Pair(x, y)

    def __iter__(self):
        return (self.wrap(raw) for raw in super().__iter__())


net = torch.nn.Linear(3, 2)
for x, y in Feed([(torch.ones(3), 0)], volatile=True):
    print("graph built (0.3: False):", net(x).requires_grad)
