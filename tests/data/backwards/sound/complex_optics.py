"""A complex field passes a real phase mask and a lens. Both gradients are exact, in PyTorch's conjugate convention."""

import torch
from torch import nn

FUNCTION = "PhaseMaskAndLens"


class PhaseMaskAndLens(torch.autograd.Function):
    @staticmethod
    def forward(ctx, field, phase):
        mask = torch.exp(1j * phase)
        ctx.save_for_backward(field, mask)
        return torch.fft.fft(field * mask, norm="ortho")

    @staticmethod
    def backward(ctx, grad):
        field, mask = ctx.saved_tensors
        back = torch.fft.ifft(grad, norm="ortho")
        return back * mask.conj(), (back * (field * mask).conj()).imag.sum(dim=0)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Linear(4, 12), nn.Linear(6, 2)
        self.phase = nn.Parameter(torch.randn(6))

    def forward(self, x):
        field = torch.view_as_complex(self.first(x).view(-1, 6, 2))
        return self.last(PhaseMaskAndLens.apply(field, self.phase).abs().square())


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
