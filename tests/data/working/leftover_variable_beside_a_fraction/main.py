import torch
from torch.autograd import Variable
import sys


def split(data, k):
    part = len(data) / k
    if part == int(part):
        print("even")
    print("per fold", part)
    if "--dump" in sys.argv:
        print(data[:part])


split([1, 2, 3], 2)
print(Variable(torch.ones(1)))
