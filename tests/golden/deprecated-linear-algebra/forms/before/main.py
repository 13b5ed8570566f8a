import torch
from torch import ger

a = torch.randn(3, 3)
q, r = a.qr()
full = torch.qr(a, thin).Q
lower = (a @ a.t()).cholesky()
outer = ger(a[0], a[1]) + a[0].ger(a[1])
product = torch.chain_matmul(a, q, r)
any_number = torch.chain_matmul(*factors)
