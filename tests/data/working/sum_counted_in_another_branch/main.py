import torch
def agree(a, b, strict=False):
    s = (a > 0) + (b > 0)
    if strict:
        return s == 2
    return s.float()
print(agree(torch.tensor([1, 0]), torch.tensor([1, 1])).tolist())
