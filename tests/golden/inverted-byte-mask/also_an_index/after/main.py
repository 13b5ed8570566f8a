import torch

done = torch.ByteTensor([1, 0])
values = torch.zeros(2)
values[done] = 3
values[~done.bool()] = 4

one_hot = torch.zeros(2, 3).byte().scatter_(1, torch.LongTensor([[0], [2]]), 1)
others = (~one_hot).sum()
