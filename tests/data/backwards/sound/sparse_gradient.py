"""The table's gradient is exact, and is a sparse tensor with repeated rows that has not been coalesced."""

import torch
from torch import nn

FUNCTION = "BagOfRows"


class BagOfRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx, table, ids):
        ctx.save_for_backward(ids)
        ctx.shape = table.shape
        return table[ids].mean(dim=1)

    @staticmethod
    def backward(ctx, grad):
        (ids,) = ctx.saved_tensors
        rows = grad.repeat_interleave(ids.size(1), dim=0) / ids.size(1)
        return torch.sparse_coo_tensor(ids.reshape(1, -1).clone(), rows, ctx.shape), None


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.last = nn.Parameter(torch.randn(30, 6)), nn.Linear(6, 2)

    def forward(self, x):
        return self.last(BagOfRows.apply(self.table, x).tanh())


torch.manual_seed(0)
model = Net()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(3):
    x, y = torch.randint(30, (8, 3)), torch.randn(8, 2)
    loss = nn.functional.mse_loss(model(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.6f}")
