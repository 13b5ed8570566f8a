import torch

n = 2 ** 24 + 1000
index = torch.LongTensor(2, n)
index[0, :] = torch.arange(0, n)
print("repeated indices:", int((index[0, 1:] == index[0, :-1]).sum()), "last:", int(index[0, -1]), "of", n)
