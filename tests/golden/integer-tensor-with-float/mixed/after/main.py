import torch

counts = torch.LongTensor([2, 4])
counts += 1
counts *= 0.5
counts.mul_(float(rate))
counts.clamp_(min=0, max=int(width - 1.0))
inside = counts.clamp(0, 3)
halves = counts * 0.5
