import torch

pair = torch.ones(2, 3, requires_grad=True)
mean, spread = pair * 2
spread = spread + 1

seen = pair * 3
first, second = seen
first *= 2
print(seen)

low, high = torch.ones(2, 3) * 2
low -= 1
