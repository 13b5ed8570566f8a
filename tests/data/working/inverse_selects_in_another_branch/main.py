import torch
def show(apply=False):
    m = torch.tensor([1, 0], dtype=torch.uint8)
    inv = ~m
    if apply:
        return torch.ones(2).masked_fill(inv, 0)
    return inv
print(show().tolist())
