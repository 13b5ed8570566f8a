import torch
def f(x: torch.Tensor):
    return 1 if x.volatile else 2
with torch.inference_mode(): print(f(torch.ones(1)))
