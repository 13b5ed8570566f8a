"""The two gradients are right, and are returned in the wrong order."""

import torch
from torch import nn

FUNCTION = "GatedUnit"


class GatedUnit(torch.autograd.Function):
    @staticmethod
    def forward(ctx, value, gate):
        opening = gate.sigmoid()
        ctx.save_for_backward(value, opening)
        return value * opening

    @staticmethod
    def backward(ctx, grad):
        value, opening = ctx.saved_tensors
        grad_gate = grad * value * opening * (1 - opening)
        grad_value = grad * opening
        return grad_gate, grad_value


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 6), nn.Linear(6, 2)
        self.gate = nn.Linear(4, 6)

    def forward(self, x):
        return self.last(GatedUnit.apply(self.first(x), self.gate(x)))


torch.manual_seed(0)
model = Net()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(3):
    x, y = torch.randn(8, 4), torch.randn(8, 2)
    loss = nn.functional.mse_loss(model(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.6f}")
