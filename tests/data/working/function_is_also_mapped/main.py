import torch
def halve(t):
    t /= 2
    return t
def demo():
    return halve(torch.tensor([1, 2]))
print([v.tolist() for v in map(halve, [torch.ones(1)])])
