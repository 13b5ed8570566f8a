"""SciPy integrates a neural ODE with adaptive steps, and the backward integrates the adjoint equation back in time."""

import numpy as np
import torch
from scipy.integrate import solve_ivp
from torch import nn

FUNCTION = "AdjointFlow"


class AdjointFlow(torch.autograd.Function):
    @staticmethod
    def forward(ctx, start, weight):
        w, shape = weight.detach().double().numpy(), tuple(start.shape)

        def field(_, state):
            return np.tanh(state.reshape(shape) @ w).ravel()

        path = solve_ivp(field, (0, 1), start.detach().double().numpy().ravel(), rtol=1e-5, atol=1e-7)
        ctx.w, ctx.end = w.copy(), path.y[:, -1]
        return start.new_tensor(ctx.end.reshape(shape))

    @staticmethod
    def backward(ctx, grad):
        w, shape, size = ctx.w, tuple(grad.shape), grad.numel()

        def field(_, packed):
            state, adjoint = packed[:size].reshape(shape), packed[size : 2 * size].reshape(shape)
            speed = np.tanh(state @ w)
            inner = adjoint * (1 - speed**2)
            return np.concatenate([speed.ravel(), -(inner @ w.T).ravel(), -(state.T @ inner).ravel()])

        packed = np.concatenate([ctx.end, grad.detach().double().numpy().ravel(), np.zeros(w.size)])
        first = solve_ivp(field, (1, 0), packed, rtol=1e-5, atol=1e-7).y[:, -1]
        return grad.new_tensor(first[size : 2 * size].reshape(shape)), grad.new_tensor(first[2 * size :].reshape(w.shape))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 6), nn.Linear(6, 2)
        self.weight = nn.Parameter(0.4 * torch.randn(6, 6))

    def forward(self, x):
        return self.last(AdjointFlow.apply(self.first(x), self.weight))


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
