import numpy as np
import torch

weight = torch.ones(2, requires_grad=True)
losses = [weight[0] * 2, weight[1] * 4]
total = np.sum(losses)
total = total + np.mean(losses)
total = total + np.array(losses).sum()
total.backward()
assert weight.grad.tolist() == [5, 10]
