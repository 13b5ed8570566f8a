import torch

weights, counts = torch.ones(2), torch.LongTensor([2, 4])
weights *= 0.5
counts += 1
share = 100.0 * counts.sum() * 0.5
counts.float().mul_(0.5)
