import torch
from torch.autograd import Variable
def prep(x):
    if type(x) != Variable:
        x = torch.as_tensor(x) * 2
    return x
print(prep(torch.ones(1)).tolist(), torch.linalg.norm(torch.ones(1)).item())
