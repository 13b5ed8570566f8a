import torch

a = torch.randn(3, 3)
q, r = torch.linalg.qr(a)
full = torch.linalg.qr(a, mode="reduced" if thin else "complete").Q
lower = torch.linalg.cholesky(a @ a.t())
outer = torch.outer(a[0], a[1]) + a[0].outer(a[1])
product = torch.linalg.multi_dot([a, q, r])
any_number = torch.chain_matmul(*factors)
