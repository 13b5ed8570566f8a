import torch
import functools
def floats(f):
    @functools.wraps(f)
    def inner(*a):
        return f(*[t.float() for t in a])
    return inner
@floats
def blend(mask, n):
    n /= 2
    return (1 - mask) * n
print(blend(torch.tensor([1, 0]) > 0, torch.tensor([1, 3])).tolist())
