"""Forbidden actions are -inf in both the input and the result, so scales and differences are not finite. The backward
is exact."""

import torch
from torch import nn

FUNCTION = "LegalLogSoftmax"


class LegalLogSoftmax(torch.autograd.Function):
    @staticmethod
    def forward(ctx, scores):
        log_probs = scores - scores.logsumexp(dim=1, keepdim=True)
        ctx.save_for_backward(log_probs)
        return log_probs

    @staticmethod
    def backward(ctx, grad):
        (log_probs,) = ctx.saved_tensors
        return grad - log_probs.exp() * grad.sum(dim=1, keepdim=True)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 6), nn.Linear(6, 5)

    def forward(self, x, forbidden):
        return LegalLogSoftmax.apply(self.last(self.first(x).tanh()).masked_fill(forbidden, float("-inf")))


torch.manual_seed(0)
model = Net()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(3):
    x, y = torch.randn(8, 4), torch.randint(5, (8,))
    forbidden = (torch.rand(8, 5) < 0.4).scatter(1, y[:, None], False)
    loss = nn.functional.nll_loss(model(x, forbidden), y)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print(f"loss {loss.item():.6f}")
