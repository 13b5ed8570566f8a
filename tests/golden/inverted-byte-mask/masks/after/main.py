import torch


def padding(lengths):
    mask = torch.zeros(len(lengths), 4, dtype=torch.uint8)
    return ~mask.bool()


x = torch.ones(2, 4)
first, second = torch.ones(2, 4).byte(), torch.zeros(2, 4).byte()
x.masked_fill(padding([1, 2]).unsqueeze(0), 0)
x[~first.bool() & ~second.bool()]
positive = (x > 0).byte()
(~positive).float()
