import torch


def describe(t):
    t = torch.as_tensor(t)
    if t.dim() == 0:
        return "scalar"
    return "vector" if t.size() else "none"


print(describe(3.0), describe([]))
