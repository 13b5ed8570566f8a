"""Methods in the legacy style, with self and no decorator, reached through apply. Below the bound the gradient passes
only if it pushes upwards, as in learned compression."""

import torch
from torch import nn

FUNCTION = "LowerBound"


class LowerBound(torch.autograd.Function):
    def forward(self, x, bound):
        self.save_for_backward(x)
        self.bound = bound
        return torch.max(x, x.new(x.size()).fill_(bound))

    def backward(self, grad_output):
        (x,) = self.saved_tensors
        passes = (x.data >= self.bound) | (grad_output.data < 0)
        return passes.type_as(grad_output) * grad_output, None


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 6), nn.Linear(6, 2)

    def forward(self, x):
        return self.last(LowerBound.apply(self.first(x), 0.1))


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
