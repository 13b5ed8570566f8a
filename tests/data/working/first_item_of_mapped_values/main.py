import torch
def first(t): return t[0]
def demo(): return first(torch.ones(2).sum())
print([v.tolist() for v in map(first, [torch.ones(2, 2)])])
