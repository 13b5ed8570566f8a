import torch
def half(c: torch.Tensor | None):
    match c:
        case None:
            return None
    return c / 2
print(half(torch.tensor([1, 2, 3])).tolist(), (torch.tensor([1, 3]) / 2).tolist())
