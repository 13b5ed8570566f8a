from collections import namedtuple

import torch

Statistics = namedtuple("Statistics", "mean std")
torch.save({"statistics": Statistics(0.5, 1.0)}, "statistics.pt")
torch.save((0.5, 1.0), "plain.pt")
print(torch.load("statistics.pt"), torch.load("plain.pt"))
