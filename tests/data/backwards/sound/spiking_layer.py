"""A fused layer of leaky integrate-and-fire neurons gives spikes, which are flat, and potentials, which are not. The
backward runs through time with a surrogate slope."""

import torch
from torch import nn

FUNCTION = "LeakyIntegrateFire"


class LeakyIntegrateFire(torch.autograd.Function):
    @staticmethod
    def forward(ctx, current, decay):
        potential, spikes, potentials = torch.zeros_like(current[0]), [], []
        for step in current:
            potential = decay * potential + step
            fired = (potential >= 0.5).to(current.dtype)
            spikes.append(fired)
            potentials.append(potential)
            potential = potential * (1 - fired)
        spikes, potentials = torch.stack(spikes), torch.stack(potentials)
        ctx.save_for_backward(spikes, potentials)
        ctx.decay = decay
        return spikes, potentials

    @staticmethod
    def backward(ctx, grad_spikes, grad_potentials):
        spikes, potentials = ctx.saved_tensors
        slope = 1 / (1 + 5 * (potentials - 0.5).abs()).square()
        carried, grad_current = torch.zeros_like(spikes[0]), torch.zeros_like(spikes)
        for t in reversed(range(len(spikes))):
            carried = grad_potentials[t] + grad_spikes[t] * slope[t] + ctx.decay * (1 - spikes[t]) * carried
            grad_current[t] = carried
        return grad_current, None


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 6), nn.Linear(6, 2)

    def forward(self, x):
        spikes, potentials = LeakyIntegrateFire.apply(self.first(x), 0.8)
        return self.last(spikes.mean(dim=0) + 0.1 * potentials[-1])


torch.manual_seed(0)
model = Net()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(3):
    x, y = torch.randn(5, 8, 4), torch.randn(8, 2)
    loss = nn.functional.mse_loss(model(x), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.6f}")
