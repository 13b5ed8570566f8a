import torch

flags, bits = torch.ByteTensor([1, 6]), torch.ByteTensor([2, 2])
x = torch.ones(2)
print(flags & ~bits, ~flags, x[~(x > 0)], x[(flags & ~bits) > 0])
