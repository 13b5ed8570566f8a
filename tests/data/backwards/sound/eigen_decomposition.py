"""A symmetric eigen-decomposition with broadened gaps. The vectors' signs are arbitrary, and the loss does not depend
on them."""

import torch
from torch import nn

FUNCTION = "BroadenedEigh"


class BroadenedEigh(torch.autograd.Function):
    @staticmethod
    def forward(ctx, matrix):
        values, vectors = torch.linalg.eigh((matrix + matrix.T) / 2)
        ctx.save_for_backward(values, vectors)
        return values, vectors

    @staticmethod
    def backward(ctx, grad_values, grad_vectors):
        values, vectors = ctx.saved_tensors
        gaps = values[None, :] - values[:, None]
        inner = gaps / (gaps.square() + 1e-12) * (vectors.T @ grad_vectors) + torch.diag(grad_values)
        grad = vectors @ inner @ vectors.T
        return (grad + grad.T) / 2


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 3), nn.Linear(3, 2)

    def forward(self, x):
        hidden = self.first(x)
        hidden = hidden - hidden.mean(dim=0)
        values, vectors = BroadenedEigh.apply(hidden.T @ hidden / len(hidden) + 0.1 * torch.eye(3))
        return self.last(hidden @ (vectors * values.rsqrt()) @ vectors.T)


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
