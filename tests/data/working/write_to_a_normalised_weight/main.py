from torch import nn
conv = nn.utils.weight_norm(nn.Linear(2, 2))
conv.weight[0] *= 2
conv.weight.sum().backward(); print(conv.weight_g.grad.tolist())
