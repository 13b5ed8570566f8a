import torch

counts = torch.LongTensor([2, 4])
counts += 1.0
counts *= 0.5
counts.mul_(float(rate))
counts.clamp_(min=0.0, max=width - 1.0)
inside = counts.clamp(0.0, 3.0)
halves = counts * 0.5
