"""The backward is exact, turns its buffer into the gradient so that it can run only once, and is called under
create_graph although nothing differentiates it."""

import torch
from torch import nn

FUNCTION = "FusedCrossEntropy"


class FusedCrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(ctx, logits, labels):
        ctx.probs, ctx.labels = logits.softmax(dim=1), labels
        return -ctx.probs[torch.arange(len(labels)), labels].log()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx, grad):
        slope = ctx.probs
        del ctx.probs
        slope[torch.arange(len(slope)), ctx.labels] -= 1
        return slope.mul_(grad[:, None]), None


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 6), nn.Linear(6, 5)

    def forward(self, x):
        return self.last(self.first(x).tanh())


torch.manual_seed(0)
model = Net()
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
for _ in range(3):
    x, y = torch.randn(8, 4), torch.randint(5, (8,))
    loss = FusedCrossEntropy.apply(model(x), y).mean()
    optimizer.zero_grad()
    grads = torch.autograd.grad(loss, list(model.parameters()), create_graph=True)
    for parameter, grad in zip(model.parameters(), grads):
        parameter.grad = grad.detach().clone()
    optimizer.step()
print(f"loss {loss.item():.6f}")
