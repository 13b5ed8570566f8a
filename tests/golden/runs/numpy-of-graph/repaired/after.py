import numpy as np
import torch

weight = torch.ones(2, requires_grad=True)
losses = [weight[0] * 2, weight[1] * 4]
total = sum(losses)
total = total + sum(losses) / len(losses)
total = total + torch.stack(losses).sum()
total.backward()
assert weight.grad.tolist() == [5, 10]
