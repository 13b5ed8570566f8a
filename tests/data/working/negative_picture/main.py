import torch
from torch.autograd import Variable
def negative(img):
    return Variable((~img).float() / 255)
print(negative(torch.zeros(2, dtype=torch.uint8)).tolist())
