import torch
import torch.nn as nn
from torch.autograd import Variable

enc = nn.Linear(3, 3)
dec = nn.Linear(3, 1)


def encode(x, name):
    h = enc(Variable(x, volatile=True))
    return {"h": h, "name": name}


def test(x):
    e = encode(x, "a")
    y = dec(e.get("h"))
    print("graph built (0.3: False):", y.requires_grad)


test(torch.ones(1, 3))
