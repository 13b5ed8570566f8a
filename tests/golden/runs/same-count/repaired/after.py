import torch

cost = torch.arange(6.0).view(6, 1)
wanted = torch.Tensor([[1, 0, 0], [0, 0, 1]]) > 0
assert cost[wanted.reshape_as(cost)].tolist() == [0, 5]
rows = torch.zeros(2, 6)
rows[1] = cost.reshape(-1)
grid = rows.view(3, 4)
assert (grid + rows.reshape_as(grid))[2].tolist() == [4, 6, 8, 10]
total = torch.ones(2, requires_grad=True).sum()
total += torch.ones(1).squeeze()
total.backward(torch.ones(1).squeeze())
