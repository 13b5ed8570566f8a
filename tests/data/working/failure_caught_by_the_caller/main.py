import torch
def fast(c):
    c /= 2
    return c
def halve():
    c = torch.tensor([1, 3])
    try:
        return fast(c)
    except RuntimeError:
        return c / 2
print(halve().tolist())
